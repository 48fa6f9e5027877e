// Package localfileexporter is the contrib file exporter with a safer writer for the rotated JSON files in the
// state directory. It has the same type and configuration, so a build includes one or the other.
package localfileexporter
