package redact

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// assertMasksOnly plants secret at § and checks that exactly that position is replaced.
func assertMasksOnly(t *testing.T, template, secret string) {
	t.Helper()
	masked := GetBuiltin().MaskText(strings.ReplaceAll(template, "§", secret))
	assert.Equal(t, template, MarkerPattern.ReplaceAllString(masked, "§"), secret)
	assert.Equal(t, masked, GetBuiltin().MaskText(masked))
}

func TestLinePrefixes(t *testing.T) {
	prefixes := []string{
		"%6d\t", "%4d→", "%d:", "%d-", "deploy/app.yaml:%d:", "deploy/app.yaml-%d-", "%3d │ ", "2031-04-05T10:00:%02d.120Z ",
		"[10:00:%02d] INFO ", "Apr  5 10:00:%02d host app[7]: ", "#8 0.%03d ", "1a2b3c4d (Dev 2031-04-05 10:00:00 +0000 %d) ",
		"+%.0s", "> %.0s", "web-1  | %.0s", "[pod/web/app] %.0s",
	}
	for _, document := range []string{
		"kind: Secret\ndata:\n  url: §\n", "env:\n  - name: DB_PASSWORD\n    value: §\n", "user,password\nada,§\n",
		"password: |\n  §\nport: 1\n", "{\n  \"value\": \"§\",\n  \"name\": \"password\"\n}\n",
		"INSERT INTO users (name, password) VALUES\n  ('ada', '§');\n", "mysql -u root \\\n  -p§ shop\n",
	} {
		for _, prefix := range prefixes {
			var template strings.Builder
			for i, line := range strings.SplitAfter(document, "\n")[:strings.Count(document, "\n")] {
				if constant, isConstant := strings.CutSuffix(prefix, "%.0s"); isConstant {
					template.WriteString(constant + line)
				} else {
					template.WriteString(fmt.Sprintf(prefix, i+1) + line)
				}
			}
			assertMasksOnly(t, template.String(), "quince")
		}
	}
}

func TestLanguages(t *testing.T) {
	for name := range strings.SplitSeq(`密码,数据库密码,パスワード,비밀번호,Пароль,ПАРОЛЬ,Contraseña,Senha,Mot de passe,Passwort,Datenbankpasswort,Wachtwoord,`+
		`Hasło,Şifre,Lösenord,Salasana,Jelszó,Heslo,Adgangskode,Kata sandi,Mật khẩu,รหัสผ่าน,पासवर्ड,كلمة المرور,סיסמה,رمز عبور,Συνθηματικό`, ",") {
		assertMasksOnly(t, `{"`+name+`":"§"}`, "quince")
		assertMasksOnly(t, "user: ada\n"+name+": §\n", "quince")
		assertMasksOnly(t, name+"：§", "Quince2031")
	}
}

func TestTableStyles(t *testing.T) {
	for _, template := range []string{
		"╔══════╦══════════╗\n║ user ║ password ║\n╠══════╬══════════╣\n║ ada  ║ § ║\n╚══════╩══════════╝",
		"+------+----------+\n| user | password |\n+------+----------+\n| ada  | § |\n+------+----------+",
		" user | password\n------+---------\n ada  | §\n(1 row)",
		"user  password\n----  --------\nada   §\n",
		"NAME   PASSWORD   AGE\nweb    §     3d\n",
		"user;password\nada;§\n",
		"||user||password||\n|ada|§|\n",
		"id,api_key\n" + strings.Repeat("1,\n", 2000) + "2,§\n",
	} {
		assertMasksOnly(t, template, "quince")
	}
}

//nolint:gosec // fake values
func TestEscapedDelimiters(t *testing.T) {
	for template, secret := range map[string]string{
		"UID=app;PWD={§};":          "fig}}plum",
		"export DB_PASSWORD='§'":    `fig'\''plum`,
		"export API_PASSWORD='§'":   `fig'"'"'plum`,
		"login --password § -v":     `fig\ plum`,
		"Server=db;Password=§;A=1":  "fig;;plum",
		"db.example:5432:shop:me:§": `fig\:plum`,
		"user,password\nada,\"§\"":  `fig"",plum`,
	} {
		assertMasksOnly(t, template, secret)
	}
}

func TestBase64(t *testing.T) {
	const file = "PORT=80\nLOG_LEVEL=info\nDB_PASSWORD=quince-tree\nREGION=north\nTIMEOUT=30\n"
	encoded := base64.StdEncoding.EncodeToString([]byte(file))
	assertMasksOnly(t, `{"resource":{"uri":"file:///srv/.env","blob":"§"}}`, encoded)
	assertMasksOnly(t, "user_data: |\n  §\nsize: 1", encoded[:64]+"\n  "+encoded[64:])
	assertMasksOnly(t, "see data:text/plain;base64,§ above", base64.StdEncoding.EncodeToString([]byte(encoded)))
	assertMasks(t, GetBuiltin(), `["`+encoded+`","bad quince-tree"]`, `["§","bad §"]`)
	harmless := base64.StdEncoding.EncodeToString([]byte("PORT=80\nLOG_LEVEL=info\nREGION=north\n"))
	assert.Equal(t, harmless, GetBuiltin().MaskText(harmless))
}

func TestObfuscatedCopyBeforeAndAfterSecret(t *testing.T) {
	const member = `{"password":"quince-tree"}`
	harmless := string(rawjson.Quote(base64.StdEncoding.EncodeToString([]byte("PORT=80 LOG_LEVEL=info REGION=north"))))
	for _, obfuscated := range []string{`"qui\u006ece-tr\u0065e"`, `"qui%6Ece-tr%65e"`, `"` + base64.StdEncoding.EncodeToString([]byte("We saw quince-tree there")) + `"`} {
		assertMasks(t, GetBuiltin(), "["+member+","+harmless+","+obfuscated+"]", `[{"password":"§"},`+harmless+`,"§"]`)
		assertMasks(t, GetBuiltin(), "["+obfuscated+","+member+","+harmless+"]", `["§",{"password":"§"},`+harmless+"]")
	}
}

func TestSecretParts(t *testing.T) {
	secret := generateText(rand.New(rand.NewPCG(7, 7)), lex.AlnumChars, 40)
	for start := range len(secret) - 8 {
		assertMasks(t, GetBuiltin(), fmt.Sprintf(`[{"password":%q},"got (%s) and (%s)"]`, secret, secret[start:start+8], secret[start:start+7]),
			fmt.Sprintf(`[{"password":"§"},"got (§) and (%s)"]`, secret[start:start+7]))
	}
	assertMasks(t, GetBuiltin(), `[{"password":"password2031"},"wrong password"]`, `[{"password":"§"},"wrong password"]`)
}

func TestCallTopic(t *testing.T) {
	maskResult := func(toolName, arguments string) string {
		record := GetBuiltin().NewRecord()
		defer record.Release()
		record.SetToolName(toolName)
		record.Add(Field{Key: "gen_ai.tool.call.result", Text: "quince\n"})
		record.Add(Field{Key: "gen_ai.tool.call.arguments", Text: arguments})
		record.Resolve()
		return record.GetMasked(0)
	}
	assert.Equal(t, "[REDACTED:likely-secret]\n", maskResult("run", `{"command":"printenv DB_PASSWORD"}`))
	assert.Equal(t, "[REDACTED:likely-secret]\n", maskResult("read_file", `{"path":"/run/secrets/db_password"}`))
	assert.Equal(t, "[REDACTED:likely-secret]\n", maskResult("get_password", `{}`))
	assert.Equal(t, "[REDACTED:likely-secret]\n", maskResult("run", `{"command":"ls /run/secrets && cat /run/secrets/db_password"}`))
	for _, command := range []string{
		"printenv FRUIT", "ls /run/secrets", "git log -1 --format=%an -- password.go", "vault kv get -field=host secret/db",
		"PGPASSWORD=$DB_PASSWORD psql -f report.sql", "grep -rl password",
	} {
		assert.Equal(t, "quince\n", maskResult("run", `{"command":"`+command+`"}`), command)
	}
}

func TestCredentialDumpMemory(t *testing.T) {
	const inputBytes = 16 << 20
	rng := rand.New(rand.NewPCG(8, 8))
	var dump strings.Builder
	var lastSecret string
	for dump.Len() < inputBytes {
		lastSecret = generateText(rng, lex.AlnumChars, 19) + "7"
		dump.WriteString("password=" + lastSecret + "\n")
	}
	document := `{"text":` + string(rawjson.Quote(dump.String())) + `,"note":"got ` + lastSecret + `","ok":true}`
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	masked := GetBuiltin().MaskJSON(document)
	runtime.ReadMemStats(&after)
	allocatedBytes := after.TotalAlloc - before.TotalAlloc
	t.Logf("allocated %.2f times the input", float64(allocatedBytes)/inputBytes)
	assert.Less(t, allocatedBytes, uint64(4*inputBytes))
	require.True(t, strings.HasSuffix(masked, `]","ok":true}`))
	assert.False(t, strings.Contains(masked, lastSecret) || strings.Contains(masked, finding.WithheldPrefix))
	assert.Equal(t, strings.Count(masked, "password="), strings.Count(masked, "password=[REDACTED:"))
}

func TestPasswordThatResemblesName(t *testing.T) {
	assert.JSONEq(t, `{"password":"[REDACTED:key]"}`, GetBuiltin().MaskJSON(`{"password":"db_pass_prod"}`))
	assert.JSONEq(t, `{"password":"#login-password"}`, GetBuiltin().MaskJSON(`{"password":"#login-password"}`))
}
