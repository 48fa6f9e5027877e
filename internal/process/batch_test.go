package process

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBatchArgumentQuoting(t *testing.T) {
	for arg, expected := range map[string]string{
		`@scope/server@1.2`:  `@scope/server@1.2`,
		``:                   `""`,
		`two words`:          `"two words"`,
		`http://h/?a=1&calc`: `"http://h/?a=1&calc"`,
		`{"a":"b|c"}`:        `"{""a"":""b|c""}"`,
		`a\"b`:               `"a\\""b"`,
		`C:\My Files\`:       `"C:\My Files\\"`,
		`%PATH%`:             `"%%cd:~,%PATH%%cd:~,%"`,
	} {
		line, err := buildBatchCommandLine(`C:\Program Files\npx.cmd`, []string{arg})
		require.NoError(t, err)
		assert.Equal(t, `cmd.exe /d /e:on /v:off /s /c ""C:\Program Files\npx.cmd" `+expected+`"`, line)
	}
	_, err := buildBatchCommandLine("npx.cmd", []string{"a\nb"})
	assert.ErrorContains(t, err, "line break")
}
