package process

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Indexes of the fields of /proc/PID/stat that follow the program's name.
const (
	statParentIndex    = 1
	statStartTimeIndex = 19
)

func readProcessInfo(pid int) (processInfo, error) {
	directory := "/proc/" + strconv.Itoa(pid)
	stat, err := os.ReadFile(directory + "/stat")
	if err != nil {
		return processInfo{}, err
	}
	head, tail, _ := strings.CutLast(string(stat), ")")
	fields := strings.Fields(tail)
	if len(fields) <= statStartTimeIndex {
		return processInfo{}, fmt.Errorf("%s/stat has only %d fields", directory, len(fields))
	}
	info := processInfo{pid: pid}
	info.stdin, _ = os.Readlink(directory + "/fd/0")
	info.stdout, _ = os.Readlink(directory + "/fd/1")
	_, info.name, _ = strings.Cut(head, "(")
	info.parentPID, _ = strconv.Atoi(fields[statParentIndex])
	info.startTime, _ = strconv.ParseInt(fields[statStartTimeIndex], 10, 64)
	commandLine, _ := os.ReadFile(directory + "/cmdline")
	info.args = strings.FieldsFunc(string(commandLine), func(r rune) bool { return r == 0 })
	return info, nil
}

// readBootID distinguishes boots and containers, because a start time counts from the boot and a pid is
// local to its namespace.
func readBootID() string {
	bootID, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return string(bootID) + namespace
}
