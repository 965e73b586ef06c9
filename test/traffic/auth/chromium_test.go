//go:build nginx

package auth

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"
)

// browse opens a page in Chromium until the test ends. Its requests for the site and for mock servers all go to internet.
//
// Chromium drops its requests whenever a network interface comes or goes, as one does with each pod
// on a node. So it gets a network of its own.
func browse(t *testing.T, page string, internet http.Handler) {
	t.Helper()
	profile, started := t.TempDir(), make(chan error)
	go func() {
		// Never unlocked, so that the thread ends here, and no other work meets its network.
		runtime.LockOSThread()
		started <- browseApart(t, page, profile, internet)
	}()
	if err := <-started; err != nil {
		t.Fatal(err)
	}
}

func browseApart(t *testing.T, page, profile string, internet http.Handler) error {
	if err := syscall.Unshare(syscall.CLONE_NEWNET); err != nil {
		return fmt.Errorf("make a network for the browser: %w", err)
	}
	if output, err := exec.Command("ip", "link", "set", "lo", "up").CombinedOutput(); err != nil {
		return fmt.Errorf("start the browser's network: %w: %s", err, output)
	}
	server := httptest.NewUnstartedServer(internet)
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--no-proxy-server", "--user-data-dir=" + profile, "--ignore-certificate-errors", "--remote-debugging-port=0",
		fmt.Sprintf("--host-resolver-rules=MAP app.example.com %[1]s, MAP 10.245.* %[1]s, MAP * ~NOTFOUND", server.Listener.Addr()),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	browser := exec.CommandContext(t.Context(), "chromium", append(args, page)...)
	browser.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	browser.Cancel = func() error { return syscall.Kill(-browser.Process.Pid, syscall.SIGKILL) }
	if err := browser.Start(); err != nil {
		return fmt.Errorf("install chromium: %w", err)
	}
	t.Cleanup(func() { _ = browser.Wait() }) // it was killed
	return nil
}
