package keyword

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// expandLists returns a map from each whitespace-separated word of each list to the list's value.
func expandLists[V Info | Topic | Role | Label | SchemaKeyword](lists map[string]V) map[string]V {
	byWord := map[string]V{}
	for list, value := range lists {
		for word := range strings.FieldsSeq(list) {
			byWord[word] = value
		}
	}
	return byWord
}

// secretWords name a secret. They include all that AgentCat's own masking covers.
var secretWords = expandLists(map[string]Info{
	"password passwords passwd passphrase passcode pwd pswd psw pword authtok requirepass masterauth": {Strength: Certain, Traits: Password},
	"secret credential credentials creds authorization mnemonic cvv cvc":                              {Strength: Certain},
	"pass pw psk":    {Strength: Likely, Traits: Password},
	"cookie cookies": {Strength: Likely, Traits: Cookie},
	"token":          {Strength: Likely, Traits: Token},
	"auth jwt bearer otp totp secrets cred csrf xsrf jsessionid phpsessid": {Strength: Likely},
	"signature sig assertion hmac saml pat pin samlresponse samlrequest":   {Strength: Ambiguous},
	"key keys signatures": {Strength: Weak},
	"tokens":              {Strength: Weak, Traits: Container | AcceptsHex},
	"oauth":               {Strength: Weak, Traits: Container},
	"appid":               {Traits: QueryOnly},
	"dsn salt pepper":     {Strength: Weak, Traits: AcceptsHex},
	// These words name a secret only in secretPhrases.
	"code codes phrase string answer community sid": {},
})

// secretPhrases are the pairs of words that name a secret where neither word alone does.
var secretPhrases = expandLists(map[string]Info{
	"seed-phrase recovery-phrase pass-phrase security-answer pass-code community-string snmp-community": {Strength: Certain, Traits: Password},
	`pin-code recovery-code recovery-codes backup-code backup-codes mfa-code security-code access-code verification-code
		otp-code app-code auth-code authorization-code unlock-code`: {Strength: Likely},
	"connection-string connect-sid": {Strength: Weak, Traits: AcceptsHex},
})

// topicWords indicate a secret nearby without naming their own value.
var topicWords = expandLists(map[string]Topic{
	"pwgen diceware community rocommunity rwcommunity wpa wifi ssid useradd adduser createuser pgpass netrc pfx securestring encrypted rootpw cryptsetup userlist smbpasswd gopass nickserv unprotect": PasswordTopic,
	`keychain keyring vault genkey genpsk unseal apikeys sessionid httponly samesite bitwarden lastpass keepass
		doppler urandom rand sensitive sops authkeys preauthkeys concealed`: SecretTopic,
	`authentication authenticate authenticated authenticating authenticator unauthorized authorize encrypt encryption decrypt
		signing activation keystore keytool keygen mfa license licence seed unlock hmac`: KeyTopic,
	"login logon logins signin username session webhook hooks ssh sudo admin connect": AccessTopic,
})

// topicPhrases are whole names that have a topic although none of their words does.
var topicPhrases = expandLists(map[string]Topic{
	"wi-fi secure-string": PasswordTopic,
	"sign-in log-in masked secured with-decryption add-mask": SecretTopic,
	"access refresh verifier":                                AccessTopic,
})

// phraseTopics are the phrases in text that indicate a secret nearby although they contain no keyword.
var phraseTopics = map[string]Topic{
	"shown again": SecretTopic, "see it again": SecretTopic, "shown only once": SecretTopic, "shown once": SecretTopic,
	"somewhere safe": SecretTopic, "op read ": PasswordTopic, "pass show ": PasswordTopic, "acl setuser": PasswordTopic,
	" on >": PasswordTopic, " off >": PasswordTopic, " on ~": PasswordTopic,
}

// credentialCallees are words in the names of functions that take a credential as a positional argument.
var credentialCallees = lex.NewWordSet(`connect connection login bind pdo sequelize superuser authenticate crypt encrypt decrypt
	hashpw bcrypt hmac sign cipheriv decipheriv fernet wallet pkcs pbe protect phrase mnemonic`)

// suffixWords are also recognized at the end of a longer word, as in PGPASSWORD and apikey.
var suffixWords = [...]string{
	"password", "passwd", "passphrase", "pwd", "secret", "token", "credentials", "credential", "authorization",
	"signature", "cookie", "key", "pass", "salt",
}

// Qualifiers are the words that precede a secret word.
var (
	// secretQualifiers make "key", "token" and "pass" Certain.
	secretQualifiers = lex.NewWordSet(`api access private priv secret subscription encryption decryption signing shared master
		account app application functions sas license licence consumer client auth refresh bearer session
		oauth bot admin root service ssh db database smtp mysql redis pg ftp proxy user login security aes hmac jwt
		webhook github gitlab deploy preshared personal crypto unseal recovery store`)
	// publicKeyQualifiers make "key" an identifier.
	publicKeyQualifiers = lex.NewWordSet(`public pub publishable foreign sort partition cache idempotency row object hash
		range dedup dedupe group index unique lookup issue space translation message file bucket parent next last start end
		page item entity record field property attribute tag label host composite natural surrogate shard lock setting flag
		feature metric trace evaluated continuation site verify verification parameter param option s gpg pgp
		component kms socket topology locale shortcut fingerprint grouping alert image thread task citation doc document entry
		column correlation business join resume experiment variant`)
	// ambiguousKeyQualifiers make "key" an identifier in some products and a credential in others.
	ambiguousKeyQualifiers = lex.NewWordSet(`primary routing map project storage resource search query config event node`)
	// publicTokenQualifiers make "token" an identifier.
	publicTokenQualifiers = lex.NewWordSet(`page paging pagination next prev previous continuation continue cursor progress sync
		resume resumption scroll delta skip after before start starting cancel cancellation idempotency stop eos bos
		pad unk sep cls mask per change consistency request limit truncation from to base quote native reward design color
		lexer unexpected fencing creation output offset forward backward sequence lock dedup deduplication correlation version concurrency`)
	// ordinaryPassQualifiers give "pass" another meaning.
	ordinaryPassQualifiers = lex.NewWordSet(`first second third last single multi two render boarding compiler shadow must should
		test tests did all low high band gpio map`)
	// referenceQualifiers make "secret" the name of a Kubernetes Secret.
	referenceQualifiers = lex.NewWordSet(`existing pull tls external sealed from`)
	// verbs start the name of a function or a switch, and not of a value.
	verbs = lex.NewWordSet(`get create delete list update fetch check validate is has use remove add parse generate require no show hide forgot allow enable
		err error invalid bad wrong missing msg label hint pref prefs action route`)
	countWords = lex.NewWordSet(`max min num n total input output prompt completion count cached reasoning`)
)

// Suffixes are the words that follow a secret word.
var (
	// lastOnlyWords name a secret only at the end of a name: "db_pass", but not "pass_rate".
	lastOnlyWords = lex.NewWordSet(`pass pw pat pin sig cred tokens keys signatures oauth dsn string answer codes community sid`)
	// neutralSuffixes do not change the strength.
	neutralSuffixes = lex.NewWordSet(`value values val string str text plain plaintext raw data bytes b base hex encoded hash
		hashed digest confirm confirmation again repeat header json pem content body key old new current prod production
		dev staging test live primary secondary v enc encrypted`)
	// locatorSuffixes make the name NotSecret, but keep its Topic: "secret_id", "password_file".
	locatorSuffixes = lex.NewWordSet(`id ids uuid url urls uri endpoint path file filename dir arn accessor version`)
	// measureSuffixes make the name NotSecret: "secret_ttl", "token_count".
	measureSuffixes = lex.NewWordSet(`count counts total usage used limit limits budget cost price size length len
		min max ttl age timeout lifetime duration interval expiry expires expiration expire expired at in on out date time
		timestamp seconds secs ms minutes hours days address index offset position pos fingerprint thumbprint sha estimate
		remaining attempts retries rate port symbol decimals balance amount number sock socket mint supply alphabet charset chars
		change updated created modified rotated`)
	// descriptiveSuffixes make the name Weak: "token_type", "secret_name".
	descriptiveSuffixes = lex.NewWordSet(`type types kind name names mode method methods scheme schemes provider providers status
		state enabled disabled required supported policy format algorithm alg ref reference source scope scopes
		field fields label hint prompt placeholder description title message error errors prefix suffix pattern regex
		env var variable strategy flow location issuer audience domain host server region realm strength manager store
		class style param parameter reason result valid verified set changed help level role roles shape spec namespace
		encoder encoding authentication plugin backend selector template helper encryption cache rotation history complexity
		storage service handler class factory filter middleware form button icon page route link view command cmd rounds strict
		tenant driver short long weak mismatch invalid incorrect hasher`)
	// sourceExtensions make the name that of a source file, which says nothing about the values near it.
	sourceExtensions = lex.NewWordSet(`go ts tsx js jsx py rb rs java kt cs cpp php md html css scss mjs vue swift`)
	// dataExtensions can follow the name of a file that contains secrets.
	dataExtensions = lex.NewWordSet(`txt csv tsv json yaml yml toml ini conf env bak`)
	// resourceKinds are the names of the objects in which platforms store secrets.
	resourceKinds = lex.NewWordSet(`secret secrets credential credentials`)
	// storedKinds say what such an object contains, as in "passwordSecret".
	storedKinds = lex.NewWordSet(`password credential credentials cert certificate config`)
	// catalogWords name the objects that have a fact about each field under the field's name.
	catalogWords = lex.NewWordSet(`icons captions placeholders hints tooltips translations mapping mappings aliases selectors locators routes
		counts totals stats scores weights widths lengths columns types checks permissions colors styles classes validators rules projection sort scripts
		dependencies`)
	// recordIDNames identify a stored secret from inside its container.
	recordIDNames = lex.NewWordSet(`id uuid arn version version-id key-id credential-id token-id`)
	// accountWords identify the account of a secret.
	accountWords = lex.NewWordSet(`user username login email client tenant account subject sub iss aud exp iat resource
		database project org organization owner plan`)
)

// labelsByLastWord classifies the names that are not secret.
var labelsByLastWord = expandLists(map[string]Label{
	`id ids uuid guid ulid oid sid uid gid pid kid jti sha md hash hashes digest checksum sum commit commits revision rev ref etag
		fingerprint thumbprint integrity nonce cursor serial trace traceparent span correlation request req txid tx transaction
		arn version build image container pod blob tree parent head merge branch tag cid crc state challenge accessor lease
		address addr wallet contract pubkey certificate cert modulus h n x y ssh-rsa ecdsa order invoice ticket job run task
		number sku tracking marker offset timestamp time date at port line size length count bytes pem algorithm alg cipher
		show checkout revert pick inspect logs exec rm diff log rebase nistp ed rsa peer keyid message resolved parents mint release spreadsheet
		sheet doc folder ray device chatcmpl reference event errno`: IdentifierLabel,
	`user username email mail account client tenant name names host hostname server db database schema table project org
		organization owner author namespace cluster region zone bucket repo repository file filename path dir directory url uri
		href src endpoint domain service app role group type kind model title ssid class selector package module by sub channel team workspace`: SubjectLabel,
	"command cmd script shell cmdline argv stdin": CommandLabel,
	`value values val text data input output stdout content contents result payload body default current new old plaintext
		plain string raw response fill args arguments actual expected received got given provided td code line-text
		params parameters binds bindings variables observations answer sure here ok okay yes yep yeah thanks try one this`: GenericLabel,
})

// publicNames are standard names of identifiers whose words would name a secret.
var publicNames = lex.NewWordSet(`user-signingkey in-ch-i-key inchikey crash-signature`)

// secretHeaders contain a credential under a name that does not say so.
var secretHeaders = lex.NewWordSet(`cb-access-sign cf-access-client-id dpop fastly-key jenkins-crumb paypal-transmission-sig
	plaid-verification sec-websocket-protocol x-airtable-content-mac x-amzn-ava-user-context x-amzn-oidc-data
	x-firebase-appcheck x-forge-oauth-system x-forge-oauth-user x-honeycomb-team x-insert-key x-jfrog-art-api
	x-nf-sign x-registry-config x-requestdigest x-sfdc-session x-trello-webhook x-vault-mfa
	x-vercel-protection-bypass x-wp-nonce x-auth-user dockerconfigjson code-verifier sse-customer-key encryption-customer-key`)

var propertiesKeys = lex.NewWordSet(`properties pattern-properties defs definitions`)

var schemaKeywords = expandLists(map[string]SchemaKeyword{
	"default const example examples": SampleKeyword,
	`type title description format pattern enum ref id schema comment items required
		properties pattern-properties additional-properties property-names defs definitions any-of one-of all-of not
		minimum maximum exclusive-minimum exclusive-maximum multiple-of min-length max-length min-items max-items
		min-properties max-properties prefix-items content-encoding content-media-type if then else name in scheme
		bearer-format placeholder label x-mcp-header input-schema annotations`: ConstraintKeyword,
})

var (
	rolesByName = expandLists(map[string]Role{
		"id type path":                     HintRole,
		"selector element locator":         TargetRole,
		"text":                             TextRole,
		"kind":                             KindRole,
		"data string-data":                 DataRole,
		"command cmd program executable":   CommandRole,
		"columns cols column-names fields": ColumnsRole,
		"d p q dp dq qi k":                 KeyPartRole,
		"resource-name gen-ai-tool-name":   CallRole,
	})
	rolesByLastWord = expandLists(map[string]Role{
		"name key header field label variable var param parameter setting property option": NameRole,
		"value values val": ValueRole,
		"arguments":        CallRole,
	})
)
