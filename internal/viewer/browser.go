package viewer

import (
	"cmp"
	"os"
	"os/exec"
	"runtime"
)

// OpenBrowser shows address in the user's browser, if there is one.
func OpenBrowser(address string) {
	var command *exec.Cmd
	switch runtime.GOOS {
	case "darwin":
		command = exec.Command("open", address)
	case "windows":
		command = exec.Command("rundll32", "url.dll,FileProtocolHandler", address)
	default:
		command = exec.Command(cmp.Or(os.Getenv("BROWSER"), "xdg-open"), address)
	}
	go func() { _ = command.Run() }() // the address has been printed too
}
