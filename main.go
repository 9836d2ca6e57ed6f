// Command tracker runs studies of interest rates, and keeps them in one SQLite file.
package main

import (
	"embed"
	"os"

	"example.com/tracker/cmd"
	_ "example.com/tracker/internal/gcballast" // postpones the first garbage collections
)

//go:embed schema.sql
var schema string

//go:embed configs/*.toml
var configs embed.FS

func main() {
	os.Exit(cmd.Main(os.Args, cmd.Assets{Schema: schema, Configs: configs}))
}
