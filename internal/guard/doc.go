// Package guard lints the text that an MCP server provides to a model. It detects hidden text and
// injected instructions, with deterministic rules and an embedded linear classifier, and without network access.
//
// ExtractDefinitions splits a listing into definitions, and CheckDefinition applies every rule to one
// of them. CheckFields does the same for strings found in source code, CheckResult scans a tool
// result, and a Catalog compares the tools of several servers. ListRules returns the rules.
//
// Every function is safe for concurrent use and runs in time linear in the size of its input.
package guard

//go:generate go test -run TestRuleReference -update
