package client

import "github.com/mcptape/mcptape/tape"

// DescribeWait lets a test see what has come so far, without giving up on the call.
func (c *Client) DescribeWait(call *tape.Call) []string { return c.describeWait(call) }
