package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/eigentrack/eigentrack/internal/wire"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

// checkpointUnit is the snapshot size that TrackOptions.CheckpointEvery is meant for.
const checkpointUnit = 512 << 10

// link is one Track call serving a Stream: it resumes from the checkpoint,
// replays the log and carries on. The Stream's mutex guards its state.
type link struct {
	*Stream
	call  pb.TrackerService_TrackClient
	owned *grpc.ClientConn // closed with the link; nil for the client's own
	ctx   context.Context
	abort context.CancelCauseFunc

	sent, heard   int       // log[:sent] is written on this link, and log[:heard] answered
	live          bool      // the mode that the server is in
	asked         bool      // a snapshot is owed
	unsavedBytes  int       // written since a snapshot was last asked for
	lastAsked     time.Time // for a snapshot
	lastSign      time.Time // of life, or when an answer became owed
	snapshotSoFar []byte
	progressed    bool
}

// open starts a call and waits until the server has admitted it.
func (s *Stream) open(ctx context.Context, conn *grpc.ClientConn, timeout time.Duration) (*link, error) {
	l := &link{Stream: s, lastAsked: time.Now(), lastSign: time.Now()}
	l.ctx, l.abort = context.WithCancelCause(ctx)
	defer time.AfterFunc(timeout, func() { l.abort(fmt.Errorf("%w for %v", errStalled, timeout)) }).Stop()
	var err error
	if l.call, err = pb.NewTrackerServiceClient(conn).Track(l.ctx); err == nil {
		if header, _ := l.call.Header(); header != nil {
			return l, nil
		}
		_, err = l.call.Recv() // a call that ends without headers leaves its status here
	}
	err = l.explain(err)
	l.abort(nil)
	return nil, err
}

// explain returns the real cause of a failed read.
func (l *link) explain(err error) error {
	switch {
	case l.ctx.Err() != nil:
		return context.Cause(l.ctx)
	case err == nil || errors.Is(err, io.EOF):
		return fmt.Errorf("the server ended the stream: %w", io.ErrUnexpectedEOF)
	}
	return wire.FromStatus(err)
}

// serve runs the link until it ends, and returns why.
func (l *link) serve(patience time.Duration) error {
	var group sync.WaitGroup
	group.Go(l.write)
	group.Go(func() { l.watch(patience) })
	err := l.read()
	l.abort(nil)
	l.mu.Lock()
	l.writable.Broadcast()
	l.mu.Unlock()
	group.Wait()
	if l.owned != nil {
		_ = l.owned.Close()
	}
	return err
}

// watch aborts the link when the server has owed an answer for too long.
func (l *link) watch(patience time.Duration) {
	// Ticks are counted rather than time, so that suspending this process is not taken for a stall.
	const ticks = 10
	ticker := time.NewTicker(max(time.Millisecond, patience/ticks))
	defer ticker.Stop()
	var seen time.Time
	for silent := 0; silent < ticks; {
		select {
		case <-l.ctx.Done():
			return
		case <-ticker.C:
		}
		l.mu.Lock()
		if silent++; l.lastSign != seen || l.unanswered == 0 && !l.wantCheckpoint {
			seen, silent = l.lastSign, 0
		}
		l.mu.Unlock()
	}
	l.abort(fmt.Errorf("%w for %v", errStalled, patience))
}

// write sends until the link ends. A failed write shows in read, with its status.
func (l *link) write() {
	l.mu.Lock()
	checkpoint := l.checkpoint
	l.mu.Unlock()
	for chunk := range wire.SnapshotChunks(checkpoint) {
		if l.call.Send(&pb.TrackRequest{Resume: chunk}) != nil {
			return
		}
		l.mu.Lock()
		l.lastSign = time.Now()
		l.mu.Unlock()
	}
	for message := l.nextMessage(); message != nil; message = l.nextMessage() {
		if l.call.SendMsg(message) != nil {
			return
		}
	}
	_ = l.call.CloseSend() // never fails
}

// nextMessage waits for something to send, and returns nil when nothing more will come.
func (l *link) nextMessage() any {
	l.mu.Lock()
	defer l.mu.Unlock()
	for ; l.ctx.Err() == nil; l.writable.Wait() {
		switch {
		case l.closed && l.sent == len(l.log):
			return nil
		case l.checkpointDue():
			l.asked, l.unsavedBytes, l.lastAsked = true, 0, time.Now()
			return &pb.TrackRequest{Snapshot: true}
		case l.sent < len(l.log) && l.sent-l.heard < l.options.InFlight:
			e := l.log[l.sent]
			// A replay is in recorded mode, so that it rebuilds exactly the state that was lost.
			if l.options.Live && !l.live && !e.answered {
				l.live = true
				return &pb.TrackRequest{Mode: pb.Mode_MODE_LIVE}
			}
			l.sent++
			l.unsavedBytes += e.request.Len()
			e.written = true
			e.request.Ref()
			return e.request
		}
	}
	return nil
}

func (l *link) checkpointDue() bool {
	if l.asked || l.unsavedBytes == 0 || l.options.Retries < 0 {
		return false
	}
	interval := l.options.CheckpointEvery * time.Duration(1+len(l.checkpoint)/checkpointUnit)
	return l.wantCheckpoint && l.sent == len(l.log) || l.unsavedBytes >= l.options.ReplayBytes/2 || time.Since(l.lastAsked) >= interval
}

func (l *link) read() error {
	for {
		response, err := l.call.Recv()
		if err != nil {
			return l.explain(err)
		}
		l.mu.Lock()
		l.lastSign = time.Now()
		if result := response.GetResult(); result != nil {
			err = l.takeResult(result)
		} else if chunk := response.GetSnapshot(); chunk != nil {
			l.takeSnapshot(chunk)
		}
		if l.sent < len(l.log) || l.checkpointDue() {
			l.writable.Broadcast()
		}
		l.mu.Unlock()
		if err != nil {
			return err
		}
	}
}

func (l *link) takeResult(message *pb.Result) error {
	if l.heard == l.sent || l.log[l.heard].frameID != message.GetFrameId() {
		return fmt.Errorf("the server answered frame %d out of turn", message.GetFrameId())
	}
	e, result := l.log[l.heard], newResult(message)
	refusals := result.Refused
	if result.Err != nil {
		refusals = append([]error{result.Err}, refusals...)
	}
	if !e.answered {
		e.answered, e.refused, e.result = true, len(refusals), result
		l.unanswered--
		l.progressed = true
		l.changed.Broadcast()
	} else if len(refusals) != e.refused {
		return errors.Join(append(refusals, fmt.Errorf("frame %d fared differently when replayed; give all replicas the same limits", e.frameID))...)
	}
	if message.Dropped || l.options.Retries < 0 {
		l.forget(l.heard, l.heard+1)
		l.sent--
	} else {
		l.heard++
	}
	return nil
}

// takeSnapshot collects a snapshot, which stands for every request answered before it.
func (l *link) takeSnapshot(chunk *pb.SnapshotChunk) {
	if l.snapshotSoFar == nil {
		l.snapshotSoFar = chunk.Data
	} else {
		l.snapshotSoFar = append(l.snapshotSoFar, chunk.Data...)
	}
	if !chunk.Last {
		return
	}
	l.checkpoint, l.snapshotSoFar = l.snapshotSoFar, nil
	l.progressed = l.progressed || l.heard > 0
	l.forget(0, l.heard)
	l.sent, l.heard = l.sent-l.heard, 0
	l.asked, l.wantCheckpoint = false, false
}
