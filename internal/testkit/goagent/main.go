// Command goagent is an agent on the Go SDK: goagent PLAN. It makes the plan's calls, and swallows their errors.
// Like the other SDKs, it gives its servers only HOME and PATH, and drops their exit codes.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type plan struct {
	Servers map[string]struct {
		Command string
		Args    []string
		Env     map[string]string
	}
	Steps []struct {
		Server, Name string
		Arguments    json.RawMessage
	}
}

func main() {
	var p plan
	if err := json.Unmarshal([]byte(os.Args[1]), &p); err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	client := mcp.NewClient(&mcp.Implementation{Name: "agent", Version: "1"}, nil)
	sessions := map[string]*mcp.ClientSession{}
	for name, server := range p.Servers {
		cmd := exec.Command(server.Command, server.Args...)
		cmd.Env = []string{"HOME=" + os.Getenv("HOME"), "PATH=" + os.Getenv("PATH")}
		for variable, value := range server.Env {
			cmd.Env = append(cmd.Env, variable+"="+value)
		}
		session, err := client.Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
		if err != nil {
			log.Fatal(err)
		}
		defer session.Close()
		sessions[name] = session
	}
	for _, step := range p.Steps {
		result, err := sessions[step.Server].CallTool(ctx, &mcp.CallToolParams{Name: step.Name, Arguments: step.Arguments})
		if err != nil {
			fmt.Println("swallowed:", err)
			continue
		}
		fmt.Println(result.Content[0].(*mcp.TextContent).Text)
	}
}
