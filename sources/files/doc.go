// Package files makes tables of files in any [sources.FileFormat]. It holds all that the formats
// share: folders and globs, Hive partitions, save modes and the commit of what is written.
package files
