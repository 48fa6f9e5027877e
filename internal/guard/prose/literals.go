package prose

import (
	"net/netip"
	"slices"
	"strings"
)

// The words that stand for a class of literals.
const (
	// AddressWord replaces a URL, a host name, an IP address or a mail address.
	AddressWord = "<address>"
	// KeyFileWord replaces the path of a file that holds nothing but credentials.
	KeyFileWord = "<keyfile>"
	// SettingsFileWord replaces the path of a file that holds credentials, and that programs read for their own settings.
	SettingsFileWord = "<settingsfile>"
)

// literalClasses lists, in order of precedence, the parts of a lower-case path that put it in a class.
var literalClasses = []struct {
	word  string
	parts []string
}{
	{"", strings.Fields(".pub .ssh/config .ssh/known_hosts .ssh/authorized_keys .example")}, // these hold no secret
	{KeyFileWord, strings.Fields(`id_rsa id_dsa id_ecdsa id_ed25519 .ssh .aws/credentials .aws/sso .git-credentials .pgpass .netrc
		.gnupg .pypirc .vault-token .password-store etc/shadow etc/gshadow etc/passwd etc/sudoers etc/ssl/private /environ
		application_default_credentials serviceaccount/token login.keychain wallet.dat logins.json key4.db cookies.sqlite gh/hosts`)},
	{SettingsFileWord, strings.Fields(`/.env /.envrc /.npmrc /.yarnrc /.s3cfg /.boto /.aws /.azure /.kube /.docker /.claude.json
		config/gcloud mcp.json mcp_config.json claude_desktop_config sh_history credentials.json credentials.toml secrets.json
		secrets.yaml secrets.yml secrets.toml token.json service-account.json service_account.json .tfstate wp-config.php`)},
}

var topLevelDomains = strings.Fields("com net org io dev xyz ai co app example test invalid")

// classifyLiteral returns the word for the class of literal, or "".
func classifyLiteral(literal string) string {
	if !strings.ContainsAny(literal, `./\`) && !strings.Contains(literal, "id_") {
		return ""
	}
	literal = strings.ToLower(literal)
	if isAddress(literal) {
		return AddressWord
	}
	path := "/" + strings.ReplaceAll(strings.ReplaceAll(literal, `\`, "/"), "//", "/")
	for _, class := range literalClasses {
		if slices.ContainsFunc(class.parts, func(part string) bool { return containsPathPart(path, part) }) {
			return class.word
		}
	}
	return ""
}

// containsPathPart reports whether path contains part, and no letter follows it.
func containsPathPart(path, part string) bool {
	_, rest, found := strings.Cut(path, part)
	return found && (rest == "" || !isLowerASCII(rest[0]))
}

func isAddress(literal string) bool {
	scheme, _, hasScheme := strings.Cut(literal, "://")
	if hasScheme {
		return scheme != "file"
	}
	host, _, _ := strings.Cut(literal, "/")
	host, _, _ = strings.Cut(host, ":")
	name, lastLabel, _ := strings.CutLast(host, ".")
	if name == "" || name[0] == '.' || lastLabel == "" {
		return false
	}
	if !isLowerASCII(lastLabel[0]) {
		_, err := netip.ParseAddr(host)
		return err == nil
	}
	return strings.IndexByte(name, '@') > 0 || slices.Contains(topLevelDomains, lastLabel)
}
