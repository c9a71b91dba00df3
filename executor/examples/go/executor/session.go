package executor

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	pb "example.com/tickwheel-hello/gen/tickwheel/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

const (
	registrationLimit = 10 * time.Second
	// For the first attempts after a stream, since a balancer may lead straight back to an admin that has frozen.
	quickLimit    = 2 * time.Second
	quickAttempts = 3
	firstPause    = 100 * time.Millisecond
	// Far below the lease, so that an admin that is back hears from its executors in time.
	longestPause = 2 * time.Second
)

var (
	errGoAway = errors.New("the admin asked for a new connection")
	errSilent = errors.New("the admin is silent")
	refusals  = []codes.Code{codes.Unauthenticated, codes.PermissionDenied, codes.InvalidArgument}
)

// A session is one stream to one admin.
type session struct {
	outgoing chan *pb.ConnectRequest
	end      context.CancelCauseFunc
}

// send needs the mutex. Between streams it drops the message: the next stream begins with all that matters.
func (e *executor) send(message *pb.ConnectRequest) {
	if e.session == nil {
		return
	}
	select {
	case e.session.outgoing <- message:
	default:
		e.session.end(errors.New("the admin does not read"))
	}
}

func (e *executor) keepDialling(ctx context.Context) error {
	for turn, pause, quickUntil := 0, firstPause, -1; ; turn++ {
		address := e.settings.Admins[turn%len(e.settings.Admins)]
		limit := registrationLimit
		if turn <= quickUntil {
			limit = quickLimit
		}
		err := e.hold(ctx, address, limit)
		e.mutex.Lock()
		registered, everRegistered, leaving := e.session != nil, e.everRegistered, e.leaving
		e.session = nil
		e.mutex.Unlock()
		if leaving {
			return nil
		}
		if !everRegistered && slices.Contains(refusals, status.Code(err)) {
			return err
		}
		if registered {
			pause, quickUntil = firstPause, turn+quickAttempts
		}
		if !registered || !errors.Is(err, errGoAway) {
			slog.Warn("Reconnecting", "address", address, "cause", err)
			time.Sleep(pause/2 + rand.N(pause/2))
			pause = min(2*pause, longestPause)
		}
	}
}

// hold serves one stream, on a connection of its own, and returns why it ended.
func (e *executor) hold(ctx context.Context, address string, silenceLimit time.Duration) error {
	transport, err := e.settings.transport()
	if err != nil {
		return err
	}
	connection, err := grpc.NewClient(
		address, grpc.WithTransportCredentials(transport), grpc.WithNoProxy(), grpc.WithDisableServiceConfig())
	if err != nil {
		return err
	}
	defer connection.Close()
	ctx = metadata.AppendToOutgoingContext(ctx, "xxl-job-appname", e.settings.App)
	if e.settings.Token != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "xxl-job-access-token", e.settings.Token)
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	watchdog := time.AfterFunc(silenceLimit, func() { end(errSilent) })
	defer watchdog.Stop()

	stream, err := pb.NewSessionServiceClient(connection).Connect(ctx)
	if err != nil {
		return err
	}
	s := &session{outgoing: make(chan *pb.ConnectRequest, 2*maxHeldRuns), end: end}
	s.outgoing <- e.registration()
	go s.write(ctx, stream)
	for {
		message, err := stream.Recv()
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			return err
		case message.GetGoAway() != nil:
			return errGoAway
		case message.GetRegistered() != nil:
			terms := message.GetRegistered()
			silenceLimit = time.Duration(terms.SilenceLimitMs) * time.Millisecond
			e.locked(func() { e.begin(s, time.Duration(terms.HeartbeatIntervalMs)*time.Millisecond) })
			slog.Info("Connected", "address", address)
		default:
			e.locked(func() {
				if !e.leaving {
					e.obey(message)
				}
			})
		}
		watchdog.Reset(silenceLimit)
	}
}

func (s *session) write(ctx context.Context, stream pb.SessionService_ConnectClient) {
	for {
		select {
		case <-ctx.Done():
			return
		case message := <-s.outgoing:
			// Recv reports a failure.
			if stream.Send(message) != nil || message.GetLeave() != nil {
				return
			}
		}
	}
}

func (e *executor) registration() *pb.ConnectRequest {
	return &pb.ConnectRequest{Message: &pb.ConnectRequest_Register{Register: &pb.Registration{
		InstanceId: e.instanceID,
		Name:       e.settings.Name,
		Handlers:   slices.Sorted(maps.Keys(e.handlers)),
		Labels:     e.settings.Labels,
		Capacity:   e.settings.Capacity,
		Version:    "tickwheel-go-example",
	}}}
}

func (e *executor) begin(s *session, heartbeatInterval time.Duration) {
	e.session, e.everRegistered = s, true
	ready := &pb.Ready{HeldRunIds: e.heldIDs(), ClockMs: e.clockMs(), Draining: e.draining}
	e.send(&pb.ConnectRequest{Message: &pb.ConnectRequest_Ready{Ready: ready}})
	for _, run := range e.held {
		if run.result != nil && !run.acknowledged {
			e.sendResult(run)
		}
	}
	e.keepBeating(s, heartbeatInterval)
}

func (e *executor) keepBeating(s *session, interval time.Duration) {
	if e.session != s {
		return
	}
	overdue := e.idsOf(func(run *Run) bool { return run.result != nil && !run.returned })
	heartbeat := &pb.Heartbeat{ClockMs: e.clockMs(), OverdueRunIds: overdue}
	e.send(&pb.ConnectRequest{Message: &pb.ConnectRequest_Heartbeat{Heartbeat: heartbeat}})
	e.after(interval, func() { e.keepBeating(s, interval) })
}
