package replay

import (
	"context"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// A Response is how one request will be answered.
type Response struct {
	// Play sends what belongs to the request, its answer last.
	Play func(ctx context.Context, send func(msg []byte))
	// Waits means that Play may wait for the client or the clock.
	Waits bool
	// Streams means that Play sends more than the answer.
	Streams bool
	// Open means that send is used after Play has returned, until ctx ends or Closed is closed.
	Open   bool
	Closed <-chan struct{}
	// Crash, once Play has returned, is how the server must now end, or nil.
	Crash *tape.End
	// Recorded is the HTTP response that the answer came in, if it was recorded over HTTP.
	Recorded *tape.HTTP
	// Malformed means that the request lacks what its era requires.
	Malformed bool
	// ErrorCode is that of the answer, if it is known to be an error.
	ErrorCode int
}

// answerWith returns a response that sends one message.
func answerWith(msg []byte) *Response {
	return &Response{
		Play:      func(_ context.Context, send func([]byte)) { send(msg) },
		ErrorCode: mcp.ErrorCode(rawjson.Get(msg, "error")),
	}
}

// batchOf returns a response that plays several in turn, and sends their answers as one batch.
func batchOf(responses []*Response) *Response {
	if len(responses) == 0 {
		return nil
	}
	batch := &Response{}
	for _, response := range responses {
		batch.Waits = batch.Waits || response.Waits
		batch.Streams = batch.Streams || response.Streams
	}
	batch.Play = func(ctx context.Context, send func([]byte)) {
		var answers [][]byte
		holdAnswers := func(msg []byte) {
			if mcp.Parse(msg).Kind == mcp.Answer {
				answers = append(answers, msg)
			} else {
				send(msg)
			}
		}
		for _, response := range responses {
			response.Play(ctx, holdAnswers)
			if response.Crash != nil {
				batch.Crash = response.Crash
				return
			}
		}
		if len(answers) > 0 {
			send(mcp.NewBatch(answers))
		}
	}
	return batch
}
