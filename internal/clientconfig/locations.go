package clientconfig

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
)

// FindFiles returns the existing configuration files of the known clients, for the user and for the
// project in the working directory. A file that several paths reach is listed once.
func FindFiles() []string {
	var paths []string
	var foundFiles []os.FileInfo
	for _, path := range listCandidatePaths() {
		info, err := os.Stat(path)
		if err != nil || slices.ContainsFunc(foundFiles, func(found os.FileInfo) bool { return os.SameFile(found, info) }) {
			continue
		}
		paths = append(paths, path)
		foundFiles = append(foundFiles, info)
	}
	return paths
}

func listCandidatePaths() []string {
	// A directory that is unknown stays empty, and its files are left out.
	project, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	applicationData, _ := os.UserConfigDir() // ~/Library/Application Support, %APPDATA% or $XDG_CONFIG_HOME

	var paths []string
	addPaths := func(directory string, relativePaths ...string) {
		if directory == "" {
			return
		}
		for _, relativePath := range relativePaths {
			paths = append(paths, filepath.Join(directory, filepath.FromSlash(relativePath)))
		}
	}
	addPaths(project,
		".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json", ".devin/mcp_config.json",
		".gemini/settings.json", ".codex/config.toml", ".zed/settings.json")
	addPaths(applicationData,
		"Claude/claude_desktop_config.json", "Code/User/mcp.json", "devin/mcp_config.json", "zed/settings.json")
	addPaths(home,
		".cursor/mcp.json", ".config/Code/User/mcp.json", ".config/devin/mcp_config.json",
		".codeium/windsurf/mcp_config.json", ".gemini/settings.json", ".config/zed/settings.json")
	addPaths(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json")
	for _, client := range []struct{ variable, defaultDirectory, fileName string }{
		{"COPILOT_HOME", ".copilot", "mcp-config.json"},
		{"CODEX_HOME", ".codex", "config.toml"},
	} {
		if directory := os.Getenv(client.variable); directory != "" {
			addPaths(directory, client.fileName)
		} else {
			addPaths(home, client.defaultDirectory+"/"+client.fileName)
		}
	}
	return paths
}
