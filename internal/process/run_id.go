package process

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strings"
)

// maxAncestors bounds the search for the client, whose parent IDs may form a cycle after reuse.
const maxAncestors = 32

// processInfo describes a running process.
type processInfo struct {
	pid, parentPID int
	// startTime distinguishes processes with the same pid. It grows with time, in a unit that depends on the system.
	startTime int64
	// name is the file name of the program.
	name string
	// args is the command line, including the program. It is empty if it cannot be read.
	args []string
	// stdin and stdout identify the files on those descriptors, such as "pipe:[1234]". They are empty
	// where the system does not reveal them.
	stdin, stdout string
}

var (
	shellNames = []string{"sh", "bash", "dash", "ash", "zsh", "ksh", "fish", "csh", "tcsh", "busybox", "cmd", "powershell", "pwsh"}
	// launcherNames are programs that run the command in their arguments.
	launcherNames = []string{
		"env", "npx", "npm", "pnpm", "pnpx", "yarn", "bunx", "uv", "uvx", "pipx", "poetry", "mise", "asdf", "volta", "direnv", "dotenvx",
		"op", "doppler", "sudo", "doas", "timeout", "time", "nohup", "stdbuf", "caffeinate", "disclaimer", "mcptap",
	}
	// launcherScripts are the scripts with which a Node.js or Python process is a launcher.
	launcherScripts  = []string{"npx-cli.js", "npm-cli.js", "pnpm.cjs", "yarn.js", "cross-env.js", "cross-env", "dotenv"}
	interpreterNames = []string{"node", "python", "python3"}
)

// DeriveRunID returns an ID that is the same in all processes that one client process started, directly
// or through shells and launchers, and differs for each run of the client. It is random if the client
// cannot be identified.
func DeriveRunID() string {
	source := rand.Text()
	client, ok := findClient(os.Getpid(), readProcessInfo)
	if ok {
		hostname, _ := os.Hostname()
		source = fmt.Sprint(hostname, " ", readBootID(), " ", client.pid, " ", client.startTime)
	}
	digest := sha256.Sum256([]byte(source))
	return hex.EncodeToString(digest[:16])
}

// findClient returns the nearest ancestor of pid that is not a launcher, or the last one that can be read.
func findClient(pid int, readInfo func(pid int) (processInfo, error)) (client processInfo, ok bool) {
	readParent := func(child processInfo) (processInfo, bool) {
		parent, err := readInfo(child.parentPID)
		// Windows keeps the ID of a parent that has exited, and a younger process may have it.
		return parent, err == nil && child.parentPID != 0 && parent.startTime <= child.startTime
	}
	child, err := readInfo(pid)
	if err != nil {
		return processInfo{}, false
	}
	client, ok = readParent(child)
	for depth := 0; ok && depth < maxAncestors; depth++ {
		parent, hasParent := readParent(client)
		isLauncher := client.isLauncherOf(child)
		if !hasParent || !isLauncher && !client.isSubshellOf(parent) {
			break
		}
		if isLauncher {
			child = client
		}
		client = parent
	}
	return client, ok
}

// isLauncherOf reports whether p started child on behalf of another process. A client creates the pipes
// of its server, whereas a launcher passes on its own.
func (p processInfo) isLauncherOf(child processInfo) bool {
	switch {
	case isPipe(p.stdin) && p.stdin == child.stdin, p.isKnownLauncher():
		return true
	case !p.isShell():
		return false
	case p.stdin == "" || child.stdin == "":
		return len(p.args) != 1 // without arguments, a shell is interactive
	case p.stdin == child.stdin:
		return slices.Contains(p.args, "-c")
	}
	return isPipe(p.stdin) && isPipe(p.stdout) && p.stdout == child.stdout // a pipeline, such as "tee log | mcptap"
}

func isPipe(file string) bool {
	return strings.HasPrefix(file, "pipe:") || strings.HasPrefix(file, "socket:")
}

func (p processInfo) isSubshellOf(parent processInfo) bool {
	return p.isShell() && len(p.args) > 1 && slices.Equal(p.args, parent.args)
}

func (p processInfo) isShell() bool { return p.hasName(shellNames) }

func (p processInfo) isKnownLauncher() bool {
	if p.hasName(interpreterNames) && len(p.args) > 1 {
		script := normalizeProgramName(p.args[1])
		if slices.Contains(launcherScripts, script) || slices.Contains(launcherNames, script) {
			return true
		}
	}
	return p.hasName(launcherNames)
}

// hasName checks the first word of the command line too: npm replaces it with a title such as "npm exec",
// and on Linux name is that of a script rather than of its interpreter.
func (p processInfo) hasName(names []string) bool {
	if slices.Contains(names, normalizeProgramName(p.name)) {
		return true
	}
	if len(p.args) == 0 {
		return false
	}
	firstWord, _, _ := strings.Cut(p.args[0], " ")
	return slices.Contains(names, normalizeProgramName(firstWord))
}

// normalizeProgramName removes the directory, ".exe" and the "-" of a login shell.
func normalizeProgramName(path string) string {
	name := strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:])
	return strings.TrimPrefix(strings.TrimSuffix(name, ".exe"), "-")
}
