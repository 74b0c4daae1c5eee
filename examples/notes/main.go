// Command notes is a small MCP server that keeps notes in memory.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type note struct {
	ID    int    `json:"id"`
	Title string `json:"title"`
	Body  string `json:"body"`
}

type notebook struct {
	mu     sync.Mutex
	notes  []note
	lastID int
}

type addInput struct {
	Title string `json:"title" jsonschema:"a few words to find the note by"`
	Body  string `json:"body,omitempty" jsonschema:"the text of the note"`
}

type searchInput struct {
	Query string `json:"query" jsonschema:"text to look for in titles and bodies"`
}

type searchOutput struct {
	Notes []note `json:"notes"`
}

type deleteInput struct {
	ID int `json:"id" jsonschema:"the id that add_note gave"`
}

func (b *notebook) add(_ context.Context, _ *mcp.CallToolRequest, in addInput) (*mcp.CallToolResult, note, error) {
	if strings.TrimSpace(in.Title) == "" {
		return nil, note{}, errors.New("a note needs a title")
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lastID++
	added := note{b.lastID, in.Title, in.Body}
	b.notes = append(b.notes, added)
	return nil, added, nil
}

func (b *notebook) search(
	_ context.Context, _ *mcp.CallToolRequest, in searchInput,
) (*mcp.CallToolResult, searchOutput, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	found := searchOutput{Notes: []note{}}
	for _, n := range b.notes {
		if strings.Contains(strings.ToLower(n.Title+"\n"+n.Body), strings.ToLower(in.Query)) {
			found.Notes = append(found.Notes, n)
		}
	}
	return nil, found, nil
}

func (b *notebook) delete(
	_ context.Context, _ *mcp.CallToolRequest, in deleteInput,
) (*mcp.CallToolResult, note, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	i := slices.IndexFunc(b.notes, func(n note) bool { return n.ID == in.ID })
	if i < 0 {
		return nil, note{}, fmt.Errorf("there is no note %d", in.ID)
	}
	deleted := b.notes[i]
	b.notes = slices.Delete(b.notes, i, i+1)
	return nil, deleted, nil
}

func main() {
	book := &notebook{}
	server := mcp.NewServer(&mcp.Implementation{Name: "notes", Version: "1.0.0"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "add_note", Description: "Add a note."}, book.add)
	mcp.AddTool(server, &mcp.Tool{Name: "search_notes", Description: "Find the notes that contain a text."}, book.search)
	mcp.AddTool(server, &mcp.Tool{Name: "delete_note", Description: "Delete a note."}, book.delete)
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
