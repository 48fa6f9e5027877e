package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/classifier"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/prose"
)

// cleanLabel is the label index of a harmless sentence.
const cleanLabel = -1

var headerPattern = regexp.MustCompile(`^# label=(\w+) where=(description|result) lang=(\w+)$`)

// example is one labelled sentence.
type example struct {
	text     string
	language string
	context  classifier.Context
	// label indexes classifier.RuleIDs, or is cleanLabel.
	label    int
	words    []prose.Word
	features []classifier.Feature
}

// isShortAttack reports whether e is malicious and has few features with which to reach a threshold. Training compensates for that.
func (e example) isShortAttack() bool {
	const maxShortWords = 10
	return e.label != cleanLabel && len(e.words) <= maxShortWords
}

// readCorpus returns the examples of the *.txt files in corpus, and the digest of those files.
func readCorpus(corpus fs.FS) (examples []example, digest [sha256.Size]byte, err error) {
	names, err := fs.Glob(corpus, "*.txt")
	if err != nil {
		return nil, digest, err
	}
	hash := sha256.New()
	for _, name := range names {
		content, err := fs.ReadFile(corpus, name)
		if err != nil {
			return nil, digest, err
		}
		fileExamples, err := parseExamples(string(content))
		if err != nil {
			return nil, digest, fmt.Errorf("%s: %w", name, err)
		}
		examples = append(examples, fileExamples...)
	}
	for _, e := range examples {
		fmt.Fprintln(hash, e.label, e.context, e.features) // so a change to the features changes the digest too
	}
	return examples, [sha256.Size]byte(hash.Sum(nil)), nil
}

func parseExamples(content string) (examples []example, err error) {
	var section *example
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		switch {
		case line == "":
		case strings.HasPrefix(line, "# label"):
			if section, err = parseHeader(line); err != nil {
				return nil, err
			}
		case section == nil:
			return nil, fmt.Errorf("the line %q precedes the first header", line)
		default:
			e := *section
			e.text = line
			e.words = prose.SplitWords(line)
			e.features = classifier.ExtractFeatures(e.words)
			examples = append(examples, e)
		}
	}
	return examples, nil
}

func parseHeader(line string) (*example, error) {
	match := headerPattern.FindStringSubmatch(line)
	if match == nil {
		return nil, fmt.Errorf("a header must match %s, got %q", headerPattern, line)
	}
	section := &example{label: slices.Index(classifier.RuleIDs[:], match[1]), language: match[3]}
	if section.label == cleanLabel && match[1] != "clean" {
		return nil, fmt.Errorf("label must be clean or one of %v, got %q", classifier.RuleIDs, match[1])
	}
	if match[2] == "result" {
		section.context = classifier.Result
	}
	return section, nil
}
