package contextrule

import (
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// Program is a command that takes a secret through an argument whose name does not say so.
type Program struct {
	// names are the space-separated executable names.
	names string
	// subcommand must precede the flags, as -p is a password only in "docker login".
	subcommand string
	// passwordFlags take a password, as the next argument or joined to the flag.
	passwordFlags []string
	// promptsWithoutValue is true if a password flag by itself makes the program prompt.
	promptsWithoutValue bool
	// loginFlags take "user:password", and cookieFlags take "name=value".
	loginFlags, cookieFlags []string
	// passwordPosition is the 1-based index of the positional argument that is a password, or 0.
	passwordPosition int
}

var programs = []Program{
	{names: "mysql mysqldump mysqladmin mysqlimport mysqlsh mariadb mariadb-dump", passwordFlags: []string{"-p"}, promptsWithoutValue: true},
	{names: "curl", loginFlags: []string{"-u", "--user", "-U", "--proxy-user"}, cookieFlags: []string{"-b"}},
	{names: "httpie xh", loginFlags: []string{"-a"}},
	{names: "smbclient lftp", loginFlags: []string{"-U", "--user", "-u"}},
	{names: "docker podman nerdctl helm oras skopeo buildah az oc cf", subcommand: "login", passwordFlags: []string{"-p"}},
	{names: "mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell twine", passwordFlags: []string{"-p"}},
	{names: "sshpass", passwordFlags: []string{"-p"}},
	{names: "redis-cli valkey-cli", passwordFlags: []string{"-a"}},
	{names: "sqlcmd osql bcp mosquitto_pub mosquitto_sub ipmitool unzip zip", passwordFlags: []string{"-P"}}, //nolint:misspell // product name
	{names: "7za 7z unrar", passwordFlags: []string{"-p"}, promptsWithoutValue: true},
	{names: "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami", passwordFlags: []string{"-w"}},
	{names: "snmpwalk snmpget snmpset snmpbulkwalk", passwordFlags: []string{"-c", "-A", "-X"}},
	{names: "ssh-keygen", passwordFlags: []string{"-N", "-P"}},
	{names: "openssl", passwordFlags: []string{"-k", "-K", "-hmac"}, loginFlags: []string{"-passin", "-passout"}},
	{names: "keytool jarsigner", passwordFlags: []string{"-storepass", "-keypass", "-srcstorepass", "-deststorepass"}},
	{names: "htpasswd mosquitto_passwd", passwordPosition: 3}, //nolint:misspell // product name
	{names: "nuget choco", subcommand: "push", passwordFlags: []string{"-k"}},
	{names: "net", subcommand: "user", passwordPosition: 2},
	{names: "ConvertTo-SecureString convertto-securestring", passwordFlags: []string{"-String"}, passwordPosition: 1},
	{names: "wpa_passphrase", passwordPosition: 2},
	{names: "rabbitmqctl", subcommand: "add_user", passwordPosition: 2},
}

var programsByName = func() map[string]*Program {
	byName := map[string]*Program{}
	for i := range programs {
		for name := range strings.FieldsSeq(programs[i].names) {
			byName[name] = &programs[i]
		}
	}
	return byName
}()

// FindProgram returns the program that path names, or nil.
func FindProgram(path string) *Program {
	if len(path) > keyword.MaxNameBytes {
		return nil
	}
	return programsByName[strings.TrimSuffix(path[strings.LastIndexAny(path, `/\`)+1:], ".exe")]
}

func listProgramAnchors() (anchors []string) {
	for name, program := range programsByName {
		if len(name) < 4 {
			name += " " + program.subcommand
		}
		anchors = append(anchors, strings.ToLower(name))
	}
	return anchors
}

// CommandLine parses the arguments of a command one at a time. The zero value has no program yet.
type CommandLine struct {
	Program       *Program
	hasSubcommand bool
	// hasUserFlag is true after -u or --user of an unknown program.
	hasUserFlag     bool
	positionalCount uint8
	expected        argumentKind
}

type argumentKind uint8

const (
	anyArgument argumentKind = iota
	passwordArgument
	loginArgument
	cookieArgument
	// possiblePassword is masked only if it looks like a secret.
	possiblePassword
)

// FindSecret returns the offset at which a secret starts in the next argument, or -1.
func (c *CommandLine) FindSecret(argument string) int {
	expected := c.expected
	c.expected = anyArgument
	isFlag := strings.HasPrefix(argument, "-")
	switch {
	case isExpectedPassword(expected, argument):
		if c.Program != nil && c.Program.names == "sshpass" {
			c.Program = nil // the remaining arguments belong to another program
		}
		return 0
	case expected == cookieArgument && strings.Contains(argument, "="):
		return strings.IndexByte(argument, '=') + 1
	case expected == loginArgument && !isFlag:
		return findLoginPassword(argument, 0)
	case !isFlag:
		return c.parsePositional(argument)
	case c.Program == nil:
		c.hasUserFlag = c.hasUserFlag || argument == "-u" || argument == "--user" || argument == "--username"
		if argument == "-p" && c.hasUserFlag {
			c.expected = possiblePassword
		}
		return -1
	case c.needsSubcommand():
		return -1
	}
	return c.parseFlag(argument)
}

func isExpectedPassword(expected argumentKind, argument string) bool {
	switch expected {
	case passwordArgument:
		return !strings.HasPrefix(argument, "-") || shape.LooksSecret(argument)
	case possiblePassword:
		return HasSecretShape(argument) && !strings.ContainsAny(argument, ":/")
	default:
		return false
	}
}

func (c *CommandLine) needsSubcommand() bool { return c.Program.subcommand != "" && !c.hasSubcommand }

func (c *CommandLine) parsePositional(argument string) int {
	if c.Program == nil || c.needsSubcommand() {
		if program := FindProgram(argument); program != nil {
			*c = CommandLine{Program: program}
		}
		c.hasSubcommand = c.Program != nil && argument == c.Program.subcommand
		return -1
	}
	if c.Program.passwordPosition == 0 {
		return -1
	}
	c.positionalCount++
	if int(c.positionalCount) == c.Program.passwordPosition && mayBePositionalPassword(argument) {
		return 0
	}
	return -1
}

func mayBePositionalPassword(argument string) bool {
	return shape.Classify(argument) > shape.Ordinary || shape.LooksSecret(argument) || strings.Contains(argument, " ")
}

func (c *CommandLine) parseFlag(argument string) int {
	program := c.Program
	name, _, hasValue := strings.Cut(argument, "=")
	isJoined := len(argument) > 2 && argument[1] != '-'
	isFlagGroup := isJoined && len(argument) <= 6 && lex.Letters.MatchesAll(argument[1:])
	switch {
	case slices.Contains(program.passwordFlags, argument) && program.promptsWithoutValue:
		c.expected = possiblePassword
	case slices.Contains(program.passwordFlags, argument):
		c.expected = passwordArgument
	case slices.Contains(program.loginFlags, argument), isFlagGroup && slices.Contains(program.loginFlags, "-"+argument[len(argument)-1:]):
		c.expected = loginArgument
	case slices.Contains(program.cookieFlags, argument):
		c.expected = cookieArgument
	case hasValue && slices.Contains(program.passwordFlags, name):
		return len(name) + 1
	case hasValue && slices.Contains(program.loginFlags, name):
		return findLoginPassword(argument, len(name)+1)
	case isJoined && slices.Contains(program.passwordFlags, argument[:2]) && program.names != "openssl":
		return 2
	case isJoined && slices.Contains(program.loginFlags, argument[:2]):
		return findLoginPassword(argument, 2)
	}
	return -1
}

// findLoginPassword returns the offset of the password in the login at start, or -1. A user name
// without a password is an API key.
func findLoginPassword(argument string, start int) int {
	size := strings.IndexAny(argument[start:], ":%,")
	if size < 0 || lex.HasMarker(argument) {
		return -1
	}
	switch user := argument[start : start+size]; {
	case user == "env" || user == "file":
		return -1
	case start+size == len(argument)-1 && shape.LooksSecret(user):
		return start
	}
	return start + size + 1
}
