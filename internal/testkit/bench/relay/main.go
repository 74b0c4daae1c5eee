// Command relay is the least that a proxy can do: it copies bytes both ways. With -append
// it is the least that a recorder can do: it also appends each read to a file, before passing it on.
package main

import (
	"flag"
	"io"
	"log"
	"os"
	"os/exec"
)

func main() {
	path := flag.String("append", "", "append each read to this file")
	flag.Parse()
	server := exec.Command(flag.Arg(0), flag.Args()[1:]...)
	// Not *os.File, which the server would be handed itself.
	server.Stdin = struct{ io.Reader }{os.Stdin}
	server.Stdout = struct{ io.Writer }{os.Stdout}
	if *path != "" {
		file, err := os.OpenFile(*path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			log.Fatal(err)
		}
		server.Stdin = io.TeeReader(os.Stdin, file)
		server.Stdout = io.MultiWriter(file, os.Stdout)
	}
	if err := server.Run(); err != nil {
		log.Fatal(err)
	}
}
