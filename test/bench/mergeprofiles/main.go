// Command mergeprofiles merges the CPU profiles that its arguments name, and writes the result to standard output.
// It removes the file paths, which belong to the build machine and which the compiler does not use.
package main

import (
	"log"
	"os"

	"github.com/google/pprof/profile"
)

func main() {
	if err := mergeProfiles(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func mergeProfiles(paths []string) error {
	var profiles []*profile.Profile
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		parsed, err := profile.ParseData(content)
		if err != nil {
			return err
		}
		for _, function := range parsed.Function {
			function.Filename = ""
		}
		for _, mapping := range parsed.Mapping {
			mapping.File = ""
		}
		profiles = append(profiles, parsed)
	}
	merged, err := profile.Merge(profiles)
	if err != nil {
		return err
	}
	return merged.Write(os.Stdout)
}
