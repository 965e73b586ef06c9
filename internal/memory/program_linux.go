package memory

import (
	"os"
	"regexp"
	"strconv"

	"golang.org/x/sys/unix"
)

// mapping is an entry of smaps that cannot be written: its addresses, its file, and how much of it differs from that file.
var mapping = regexp.MustCompile(`(?m)^(\w+)-(\w+) r-.p \S+ \S+ \S+ +(.*)\n(?:\w+:.*\n)*?Anonymous: +(\d+) kB`)

// releaseProgram unmaps the pages of the program's file. Starting touches nearly all of
// them, and few are needed again; those come back from the page cache as they are used.
func releaseProgram() {
	program, _ := os.Executable()
	smaps, _ := os.ReadFile("/proc/self/smaps") // without it, the pages stay
	for _, m := range mapping.FindAllStringSubmatch(string(smaps), -1) {
		if m[3] != program || m[4] != "0" {
			continue
		}
		start, _ := strconv.ParseUint(m[1], 16, 64)
		end, _ := strconv.ParseUint(m[2], 16, 64)
		// The first has the kernel reclaim them before anything in use.
		for _, advice := range []uintptr{unix.MADV_COLD, unix.MADV_DONTNEED} {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, uintptr(start), uintptr(end-start), advice)
		}
	}
}
