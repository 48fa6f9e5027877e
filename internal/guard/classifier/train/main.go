// Command train fits the classifier to the corpus directory and writes model.bin. Run it with go generate.
package main

import (
	"log"
	"math"
	"os"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/classifier"
)

func main() {
	examples, digest, err := readCorpus(os.DirFS("corpus"))
	if err != nil {
		log.Fatal(err)
	}
	model := classifier.EncodeModel(digest, trainPrefilter(examples), trainRows(examples))
	if err := os.WriteFile("model.bin", model, 0o600); err != nil {
		log.Fatal(err)
	}
}

func quantizeWeight(weight float64) int8 {
	return int8(min(max(math.Round(weight*classifier.WeightScale), math.MinInt8), math.MaxInt8))
}
