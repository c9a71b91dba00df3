package executor

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	pb "example.com/tickwheel-hello/gen/tickwheel/v1"
)

const (
	maxLogBytes    = 64 << 10
	maxResultBytes = 16 << 10
	maxOutputBytes = 64 << 10
	cutMark        = "[… cut]"
)

// A Handler does a job's work, and returns the result's message. A timeout or kill ends its context.
type Handler func(context.Context, *Run) (string, error)

// A Run is one call of a handler.
type Run struct {
	*pb.Trigger
	// Output is JSON for the steps that follow in a workflow. Its parents' outputs are in Inputs.
	Output string

	logMutex sync.Mutex
	log      []byte // its end
	logStart int64  // how many bytes came before that

	// The rest is under the executor's mutex.
	startedAt    time.Time
	cancel       context.CancelFunc
	verdict      *verdict // of the first abort
	result       *pb.RunResult
	returned     bool
	acknowledged bool
}

type verdict struct {
	outcome pb.Outcome
	message string
}

// Logf adds a line to the run's log.
func (r *Run) Logf(format string, values ...any) {
	r.logMutex.Lock()
	defer r.logMutex.Unlock()
	r.log = append(fmt.Appendf(r.log, format, values...), '\n')
	excess := max(0, len(r.log)-maxLogBytes)
	r.log, r.logStart = r.log[excess:], r.logStart+int64(excess)
}

// logPage gives what follows the cursor, up to the last limit bytes.
func (r *Run) logPage(cursor int64, limit int64) *pb.LogPage {
	r.logMutex.Lock()
	defer r.logMutex.Unlock()
	end := r.logStart + int64(len(r.log))
	start := min(end, max(cursor, r.logStart, end-limit))
	text := valid(string(r.log[start-r.logStart:]))
	if start > cursor {
		text = cutMark + text
	}
	return &pb.LogPage{Text: text, NextCursor: end, Found: true}
}

func (r *Run) call(ctx context.Context, handler Handler) (ended verdict) {
	defer func() {
		if cause := recover(); cause != nil {
			r.Logf("%s", debug.Stack())
			ended = verdict{pb.Outcome_OUTCOME_FAILED, fmt.Sprint("panic: ", cause)}
		}
	}()
	if handler == nil {
		return verdict{pb.Outcome_OUTCOME_FAILED, fmt.Sprintf("This executor has no handler %q.", r.Handler)}
	}
	message, err := handler(ctx, r)
	if err != nil {
		return verdict{pb.Outcome_OUTCOME_FAILED, err.Error()}
	}
	if len(r.Output) > maxOutputBytes || valid(r.Output) != r.Output {
		return verdict{pb.Outcome_OUTCOME_FAILED, "The output is larger than 64 KiB, or is not UTF-8."}
	}
	return verdict{pb.Outcome_OUTCOME_SUCCEEDED, message}
}

func (r *Run) end(ended verdict) {
	const room = maxResultBytes - len(cutMark)
	if len(ended.message) > maxResultBytes {
		ended.message = ended.message[:room] + cutMark
	}
	r.result = &pb.RunResult{
		RunId:               r.RunId,
		Outcome:             ended.outcome,
		Message:             valid(ended.message),
		StartedAtMs:         r.startedAt.UnixMilli(),
		EndedAtMs:           time.Now().UnixMilli(),
		LogTail:             r.logPage(0, int64(room)).Text,
		HandlerStillRunning: !r.returned,
	}
	if ended.outcome == pb.Outcome_OUTCOME_SUCCEEDED && r.Output != "" {
		r.result.Output = &r.Output
	}
}

// valid drops what is not UTF-8, since a message with it could never be sent.
func valid(text string) string {
	return strings.ToValidUTF8(text, "")
}
