package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/clientconfig"
	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/redact"
)

// A configChange applies one edit to the servers that the command line chooses.
type configChange struct {
	env  *cli.Env
	all  bool
	done string // what the edit makes of a server: wrapped or unwrapped
	edit configEdit
	// failure is set once a server that was named could not be changed.
	failure error
}

// edited returns the file's new content and the servers that differ in it, or nil if none does.
func (c *configChange) edited(file *clientconfig.File) (content []byte, names []string, err error) {
	var edits []rawjson.Edit
	for _, server := range file.Servers {
		named := slices.Contains(c.env.Args, server.Name)
		if !named && !c.all {
			continue
		}
		more, err := c.edit(file, server)
		switch {
		case err != nil:
			c.env.Warnf("%s: %s is left alone: %v", file.Path, server.Name, err)
			if named {
				c.failure = cli.Exit(2)
			}
		case len(more) > 0:
			edits = append(edits, more...)
			names = append(names, server.Name)
		case named:
			c.env.Out.Line("%s is already %s in %s", term.Safe(server.Name), c.done, term.Safe(file.Path))
		}
	}
	if len(edits) == 0 {
		return nil, nil, nil
	}
	content, err = clientconfig.Apply(file.Path, file.Content, edits)
	return content, names, err
}

func (c *configChange) preview(file *clientconfig.File) error {
	content, _, err := c.edited(file)
	if err == nil && content != nil {
		printConfigDiff(c.env.Out, file, content)
	}
	return err
}

// save edits the file as it is once it is locked, which may not be as it was when it was found.
func (c *configChange) save(found *clientconfig.File) error {
	var names []string
	err := clientconfig.Edit(found.Location, func(file *clientconfig.File) (content []byte, err error) {
		content, names, err = c.edited(file)
		return content, err
	})
	if err == nil && len(names) > 0 {
		what := c.done + " " + strings.Join(names, ", ")
		c.env.Out.Line("%s in %s; restart %s", term.Safe(what), term.Safe(found.Path), cmp.Or(found.Client, "the client"))
	}
	return err
}

func printConfigDiff(out term.Screen, file *clientconfig.File, edited []byte) {
	hider := compare.NewHider(redact.Options{})
	hider.SeeText(string(file.Content))
	printLines := func(color term.Color, mark string, lines []string) {
		for _, line := range lines {
			out.Line("%s", out.Paint(color, mark+term.SafeLines(hider.Text(strings.TrimSuffix(line, "\r")))))
		}
	}
	out.Line("--- %[1]s\n+++ %[1]s", term.Safe(file.Path))
	old, fresh := strings.Split(string(file.Content), "\n"), strings.Split(string(edited), "\n")
	for _, hunk := range compare.DiffLines(old, fresh) {
		out.Line("%s", out.Paint(term.Cyan, fmt.Sprintf("@@ line %d @@", hunk.Start+1)))
		printLines(term.Red, "-", hunk.Removed)
		printLines(term.Green, "+", hunk.Added)
	}
}
