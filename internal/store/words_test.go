package store

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
)

func TestFoldTextMatchesLibrary(t *testing.T) {
	pieces := []string{"@AZ[`az{", "Plain ASCII Text", "E", "<", "\u0301", "\u0323", "\u0338", "É", "İ", "Ω", "\u1100", "\u1161", "語", "\xff", "\x7f"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var builder strings.Builder
		for range random.IntN(12) {
			builder.WriteString(pieces[random.IntN(len(pieces))])
		}
		text := builder.String()
		require.Equal(t, strings.ToLower(norm.NFC.String(text)), foldText(text), "text %q", text)
	}
}
