package transport

import "syscall"

// dieWithParent passes on a SIGKILL, which the client meant for the server.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
