package memory

import (
	"os"
	"regexp"
	"strconv"
	"testing"
)

func mappedKiB(t *testing.T) int {
	t.Helper()
	status, err := os.ReadFile("/proc/self/status")
	found := regexp.MustCompile(`RssFile:\s+(\d+)`).FindSubmatch(status)
	if found == nil {
		t.Fatalf("no RssFile in %q: %v", status, err)
	}
	size, _ := strconv.Atoi(string(found[1]))
	return size
}

var changed = []byte("written after the start")

func TestReleasingTheProgramFreesPagesAndLosesNoData(t *testing.T) {
	changed[0] = 'W'
	before := mappedKiB(t)
	releaseProgram()
	if after := mappedKiB(t); after >= before {
		t.Errorf("%d KiB of files were mapped, and now %d", before, after)
	}
	if string(changed) != "Written after the start" {
		t.Errorf("a variable reads %q", changed)
	}
}
