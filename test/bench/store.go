package main

import (
	"bufio"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

const storePort = "6379"

// shareRateLimits runs a Valkey server, and has the operator count rate limits there.
func shareRateLimits() (undo func()) {
	server := exec.Command(*valkey, "--bind", backend(0), "--port", storePort, "--save", "", "--protected-mode", "no")
	server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	check(server.Start())
	setStore(backend(0) + ":" + storePort)
	return func() {
		setStore("")
		_ = server.Process.Kill()
		_ = server.Wait() // it was killed
	}
}

func setStore(address string) {
	namespace, _, _ := strings.Cut(*operator, "/")
	helm := exec.Command("helm", "upgrade", "gatewright", "charts/gatewright", "--namespace", namespace,
		"--reuse-values", "--set", "rateLimitStore.address="+address, "--wait")
	helm.Stderr = os.Stderr
	check(helm.Run())
}

// requireCounted ends the program unless the store has counted the requests. A pod that cannot reach it counts alone, which costs less.
func requireCounted(requests float64) {
	c := must(net.DialTimeout("tcp4", backend(0)+":"+storePort, requestCap))
	defer c.Close()
	fmt.Fprint(c, "INFO stats\r\nQUIT\r\n")
	for lines := bufio.NewScanner(c); lines.Scan(); {
		if count, found := strings.CutPrefix(lines.Text(), "total_commands_processed:"); found && number(count) >= requests {
			return
		}
	}
	log.Fatalf("the store has not counted the %.0f requests under the shared limit", requests)
}
