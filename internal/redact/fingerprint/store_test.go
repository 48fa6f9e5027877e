package fingerprint

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

const alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

func generateText(random *rand.Rand, alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func generateSecret(seed int) string {
	return generateText(rand.New(rand.NewPCG(uint64(seed), 1)), alphanumerics, 24)
}

func newTestScope(store *Store, project string, disabledRules ...string) *Scope {
	scope := store.NewScope(disabledRules)
	scope.SetProject(project)
	return &scope
}

func isNeverInResult(redact.Secret) bool { return false }

func rememberValues(scope *Scope, values ...string) (Lists, error) {
	var secrets []redact.Secret
	for _, value := range values {
		secrets = append(secrets, redact.Secret{Value: value, Rule: "key", IsMemorable: true})
	}
	return scope.RememberSecrets(secrets, isNeverInResult)
}

func mustRemember(t testing.TB, scope *Scope, values ...string) Lists {
	lists, err := rememberValues(scope, values...)
	require.NoError(t, err)
	return lists
}

func findValues(scope *Scope, text string) (values []string) {
	scope.store.Refresh()
	scope.FindSecrets(text, func(start, end int) { values = append(values, text[start:end]) })
	return values
}

func readDirectory(t *testing.T, directory string) (content string) {
	paths, err := filepath.Glob(filepath.Join(directory, "*"))
	require.NoError(t, err)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		content += string(data)
	}
	return content
}

func TestFindSecretsMatchesSubstringSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 30 {
		alphabet := []string{"abcd", "abcdefghijk ", "ab \"\n"}[round%3]
		scope := newTestScope(OpenStore(t.TempDir()), "a")
		secrets := map[string]bool{}
		text := ""
		for range 40 {
			secret := generateText(random, alphabet, 8+random.IntN(30))
			secrets[secret] = true
			mustRemember(t, scope, secret)
			text += generateText(random, alphabet, random.IntN(9)) + secret[:len(secret)-random.IntN(2)]
		}
		var expected []string
		for secret := range secrets {
			for offset := range len(text) {
				if strings.HasPrefix(text[offset:], secret) {
					expected = append(expected, secret)
				}
			}
		}
		require.NotEmpty(t, expected)
		assert.ElementsMatch(t, expected, findValues(scope, text))
	}
}

func TestWorkLimitMasksRemainder(t *testing.T) {
	scope := newTestScope(OpenStore(t.TempDir()), "a")
	secret := generateSecret(1)
	mustRemember(t, scope, strings.Repeat("x", 4000)+"abcdefgh", secret)
	found := findValues(scope, strings.Repeat("abcdefgh", 100_000)+secret)
	require.Len(t, found, 1)
	assert.True(t, strings.HasSuffix(found[0], secret))
}

func TestScopes(t *testing.T) {
	store := OpenStore(t.TempDir())
	assert.False(t, newTestScope(store, "a").HasSecrets())
	ofProject := generateSecret(1)
	withoutProject := generateSecret(2)
	mustRemember(t, newTestScope(store, "a"), ofProject)
	mustRemember(t, newTestScope(store, ""), withoutProject)
	mustRemember(t, newTestScope(store, "a", ruleKnownSecret), generateSecret(3))
	text := ofProject + withoutProject + generateSecret(3)
	assert.Equal(t, []string{ofProject, withoutProject}, findValues(newTestScope(store, "a"), text))
	assert.Equal(t, []string{ofProject, withoutProject}, findValues(newTestScope(store, ""), text))
	assert.Equal(t, []string{withoutProject}, findValues(newTestScope(store, "b"), text))
	assert.Empty(t, findValues(newTestScope(store, "a", "key"), text))
	assert.False(t, newTestScope(store, "a", ruleKnownSecret).HasSecrets())
}

func TestRememberSecrets(t *testing.T) {
	scope := newTestScope(OpenStore(t.TempDir()), "a")
	secret := generateSecret(1)
	lists, err := scope.RememberSecrets([]redact.Secret{
		{Value: secret, Rule: ruleEcho, IsMemorable: true},
		{Value: secret, Rule: "key", IsMemorable: true, FieldIndex: 1},
		{Value: "production", Rule: "key"},
		{Value: generateSecret(2), Rule: ruleEcho, IsMemorable: true},
	}, func(secret redact.Secret) bool { return secret.FieldIndex == 1 })
	require.NoError(t, err)
	require.Len(t, lists.Result, 1)
	assert.Equal(t, lists.Result, lists.Request)
	assert.Equal(t, []string{secret}, findValues(scope, secret+"production"+generateSecret(2)))
	assert.Contains(t, mustRemember(t, scope, "user:"+secret).Request, lists.Result[0], "a known secret inside a longer value")
}

func TestPrivateKeyFingerprint(t *testing.T) {
	scope := newTestScope(OpenStore(t.TempDir()), "a")
	data := []byte(generateText(rand.New(rand.NewPCG(1, 1)), alphanumerics, 200))
	key := string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: data}))
	var fingerprints List
	for _, member := range [][2]string{
		{"text", key},
		{"private_key", key},
		{"text", "pem: |\r\n  " + strings.ReplaceAll(key, "\n", "\r\n  ")},
		{"text", `SIGNER="` + strings.ReplaceAll(key, "\n", `\n`) + `"`},
	} {
		list, err := scope.RememberResult(redact.GetBuiltin(), "read", "{}", string(rawjson.Value("").With(member[0], rawjson.Quote(member[1]))))
		require.NoError(t, err)
		require.Len(t, list, 1, member)
		fingerprints.Add(list...)
	}
	assert.Len(t, fingerprints, 1)
	body := base64.StdEncoding.EncodeToString(data)
	assert.Equal(t, []string{body}, findValues(scope, "sign --with "+body))
}

func TestCredentialDumpIsRemembered(t *testing.T) {
	scope := newTestScope(OpenStore(t.TempDir()), "a")
	var dump strings.Builder
	for seed := range 70_000 {
		dump.WriteString(`{"password":"` + generateSecret(seed) + `"},`)
	}
	_, err := scope.RememberResult(redact.GetBuiltin(), "read", "{}", "["+dump.String()+"0]")
	require.NoError(t, err)
	assert.Len(t, findValues(scope, generateSecret(0)), 1)
}

func TestStoresShareKeyAndEntries(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "new")
	scopes := make([]*Scope, 8)
	var writers sync.WaitGroup
	for i := range scopes {
		writers.Go(func() {
			scopes[i] = newTestScope(OpenStore(directory), "a")
			_, err := rememberValues(scopes[i], generateSecret(i))
			assert.NoError(t, err)
		})
	}
	writers.Wait()
	expected := mustRemember(t, scopes[0], generateSecret(0))
	for _, scope := range append(scopes, newTestScope(OpenStore(directory), "a")) {
		for i := range scopes {
			assert.Len(t, findValues(scope, generateSecret(i)), 1)
		}
		assert.Equal(t, expected, mustRemember(t, scope, generateSecret(0)))
	}
	assert.NotEqual(t, expected, mustRemember(t, newTestScope(OpenStore(t.TempDir()), "a"), generateSecret(0)), "another key")

	content := readDirectory(t, directory)
	assert.NotContains(t, content, generateSecret(0)[:anchorBytes])
	assert.NotContains(t, content, expected.Request.String())
	keyFile, err := os.ReadFile(filepath.Join(directory, keyFileName))
	require.NoError(t, err)
	assert.NotContains(t, redact.GetBuiltin().MaskText(string(keyFile)), strings.Split(string(keyFile), "\n")[1][:16])
	if info, err := os.Stat(filepath.Join(directory, keyFileName)); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode())
	}
}

func TestSizeLimit(t *testing.T) {
	directory := t.TempDir()
	idle := newTestScope(OpenStore(directory), "a")
	writers := []*Scope{newTestScope(OpenStore(directory), "a"), newTestScope(OpenStore(directory), "a")}
	const batchSize = 500
	const total = 3*MaxSecrets + 3*batchSize
	inUse := generateSecret(-1)
	for first := 0; first < total; first += batchSize {
		values := []string{inUse}
		for i := range batchSize {
			values = append(values, generateSecret(first+i))
		}
		mustRemember(t, writers[first/batchSize%2], values...)
		require.Len(t, findValues(writers[1-first/batchSize%2], values[1]), 1)
	}
	for _, scope := range []*Scope{idle, writers[0], newTestScope(OpenStore(directory), "a")} {
		assert.Len(t, findValues(scope, inUse+generateSecret(total-1)+generateSecret(total-MaxSecrets/2)), 3)
		assert.Empty(t, findValues(scope, generateSecret(0)))
		assert.Equal(t, MaxSecrets, scope.store.index.entries.Len())
		assert.LessOrEqual(t, len(scope.store.index.locators), MaxSecrets)
	}
	assert.Less(t, len(readDirectory(t, directory)), 2<<20)
}

func TestAgeLimit(t *testing.T) {
	directory := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		scope := newTestScope(OpenStore(directory), "a")
		unused := generateSecret(1)
		inUse := generateSecret(2)
		mustRemember(t, scope, unused, inUse)
		time.Sleep(MaxAge)
		require.Len(t, findValues(scope, unused+inUse), 2)
		_, err := scope.RememberSecrets([]redact.Secret{{Value: inUse, Rule: ruleKnownSecret}}, isNeverInResult)
		require.NoError(t, err)
		time.Sleep(2 * refreshAge)
		assert.Equal(t, []string{inUse}, findValues(scope, unused+inUse))
		assert.Equal(t, []string{inUse}, findValues(newTestScope(OpenStore(directory), "a"), unused+inUse))

		require.NoError(t, os.Chtimes(filepath.Join(directory, "1.log"), time.Now(), time.Now()))
		time.Sleep(2 * MaxAge)
		assert.Empty(t, findValues(scope, inUse))
		assert.False(t, scope.HasSecrets())
		assert.NoFileExists(t, filepath.Join(directory, "1.log"))
	})
}

func TestUnusableDirectoryFallsBackToMemory(t *testing.T) {
	for name, corrupt := range map[string]func(directory string) error{
		"directory is a file": func(directory string) error { return os.WriteFile(directory, nil, 0o600) },
		"key is a directory":  func(directory string) error { return os.MkdirAll(filepath.Join(directory, keyFileName), 0o700) },
		"log is a directory":  func(directory string) error { return os.MkdirAll(filepath.Join(directory, "1.log"), 0o700) },
		"empty key": func(directory string) error {
			require.NoError(t, os.Mkdir(directory, 0o700))
			return os.WriteFile(filepath.Join(directory, keyFileName), nil, 0o600)
		},
	} {
		stateDirectory := t.TempDir()
		t.Setenv(statedir.Variable, stateDirectory)
		require.NoError(t, corrupt(filepath.Join(stateDirectory, directoryName)))
		lists, err := rememberValues(newTestScope(GetStore(), "a"), generateSecret(1))
		require.ErrorContains(t, err, "in this process only", name)
		assert.Len(t, lists.Request, 1, name)
		assert.Len(t, findValues(newTestScope(GetStore(), "a"), generateSecret(1)), 1, name)
	}
}

func TestRecoveryFromDeletedDirectory(t *testing.T) {
	directory := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		scope := newTestScope(OpenStore(directory), "a")
		require.NoError(t, os.RemoveAll(directory))
		time.Sleep(maintenanceInterval)
		scope.store.Refresh()
		mustRemember(t, scope, generateSecret(1))
		assert.Len(t, findValues(newTestScope(OpenStore(directory), "a"), generateSecret(1)), 1)
	})
}

func FuzzCorruptSegment(f *testing.F) {
	for _, seed := range []string{"", "QUJD", "\n\r\n", "\nend\n", "\nend", "\xff\x00", strings.Repeat("A", 3*readBufferBytes)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, garbage string) {
		directory := t.TempDir()
		scope := newTestScope(OpenStore(directory), "a")
		mustRemember(t, scope, generateSecret(1))
		_, err := scope.store.log.writer.WriteString(garbage)
		require.NoError(t, err)
		mustRemember(t, scope, generateSecret(2))
		assert.Len(t, findValues(newTestScope(OpenStore(directory), "a"), generateSecret(1)+generateSecret(2)), 2)
	})
}

func FuzzParseList(f *testing.F) {
	for _, seed := range []string{"", ",", "00000000000000ff,x,+0000000000000ff", "00000000000000FF,00000000000000ff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		list := ParseList(text)
		assert.Regexp(t, `^([0-9a-f]{16}(,[0-9a-f]{16})*)?$`, list.String())
		assert.Equal(t, list, ParseList(list.String()))
	})
}

func BenchmarkFindSecrets(b *testing.B) {
	text := generateText(rand.New(rand.NewPCG(1, 2)), alphanumerics+"      ", 64<<10)
	for _, secretCount := range []int{0, 100, MaxSecrets} {
		b.Run(fmt.Sprint(secretCount), func(b *testing.B) {
			scope := newTestScope(OpenStore(b.TempDir()), "a")
			for i := range secretCount {
				mustRemember(b, scope, generateSecret(i))
			}
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				scope.FindSecrets(text, func(int, int) { b.Fatal("text contains no secret") })
			}
		})
	}
}

func FuzzParseHits(f *testing.F) {
	for _, seed := range []string{"", "key=2,echo=1", "key=-1,=3,echo=99999999999,jwt"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		hits := ParseHits(text)
		_, counts := FormatHits(hits)
		assert.Equal(t, hits, ParseHits(counts))
		for _, hit := range hits {
			assert.Positive(t, hit.Count)
		}
	})
}
