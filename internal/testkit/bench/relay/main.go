// Command relay is the least that a proxy can do: it copies bytes both ways.
package main

import (
	"io"
	"log"
	"os"
	"os/exec"
)

func main() {
	server := exec.Command(os.Args[1], os.Args[2:]...)
	// Not *os.File, which the server would be handed itself.
	server.Stdin, server.Stdout = struct{ io.Reader }{os.Stdin}, struct{ io.Writer }{os.Stdout}
	if err := server.Run(); err != nil {
		log.Fatal(err)
	}
}
