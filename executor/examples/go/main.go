// A hello world, with the handlers that `tickwheel conformance` calls.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"example.com/tickwheel-hello/executor"
)

func hello(_ context.Context, run *executor.Run) (string, error) {
	run.Logf("Hello, %s", run.Param)
	return fmt.Sprintf("Hello, %s, from shard %d/%d", run.Param, run.ShardIndex, run.ShardTotal), nil
}

// relay, as a step of a workflow, hands its parents' outputs on.
func relay(_ context.Context, run *executor.Run) (string, error) {
	run.Output = run.GetInputs()
	return "", nil
}

func fail(_ context.Context, run *executor.Run) (string, error) {
	return "", errors.New(run.Param)
}

// sleep returns as soon as its context ends, as every long handler should.
func sleep(ctx context.Context, run *executor.Run) (string, error) {
	duration, err := time.ParseDuration(run.Param + "ms")
	if err != nil {
		return "", err
	}
	run.Logf("sleeping")
	select {
	case <-time.After(duration):
		return "", nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// stubborn ignores a timeout or kill.
func stubborn(ctx context.Context, run *executor.Run) (string, error) {
	return sleep(context.WithoutCancel(ctx), run)
}

func main() {
	stopping, release := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer release()
	handlers := map[string]executor.Handler{
		"hello": hello, "relay": relay, "fail": fail, "sleep": sleep, "stubborn": stubborn,
	}
	if err := executor.Serve(stopping, executor.SettingsFromEnvironment(), handlers); err != nil {
		log.Fatal(err)
	}
}
