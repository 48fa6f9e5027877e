package pins

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// generateSchema returns one of few enough schemas that two of them are often equivalent.
func generateSchema(random *rand.Rand) rawjson.Value {
	pickValue := func(values ...rawjson.Value) rawjson.Value { return values[random.IntN(len(values))] }
	var builder rawjson.Builder
	keys := []string{"enum", "required", "examples"}
	for _, index := range random.Perm(len(keys)) {
		builder.AddRaw(keys[index], pickValue("", "null", `["a",10]`, `[1e1,"\u0061"]`))
	}
	return builder.Build()
}

func TestComparisonAgreesWithScanner(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	equalCount := 0
	for range 3000 {
		var shapes [2]shape
		var fingerprints [2]string
		for i := range shapes {
			tool := guard.Definition{Kind: guard.Tool, JSON: `{"inputSchema":{"properties":{"p":` + generateSchema(random) + `}}}`}
			shapes[i] = buildDefinitionShape(tool, false)
			fingerprints[i] = tool.ComputeCanonicalFingerprint()
		}
		_, isDifferent := findDifference(&shapes[0], &shapes[1])
		require.Equal(t, fingerprints[0] != fingerprints[1], isDifferent)
		if !isDifferent {
			equalCount++
		}
	}
	require.Greater(t, equalCount, 100)
}
