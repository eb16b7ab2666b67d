package server

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// lane is a class of work. A job waits only behind jobs of its own lane, and
// only the light lane may fill every core, so long jobs cannot starve short ones.
type lane int

const (
	laneLight      lane = iota // one step of an ordinary stream
	laneSlow                   // one step of a stream that takes longer than lightCost
	laneHeavy                  // a search of a still image
	laneBackground             // training
	laneCount
)

const (
	lightCost = 8 * time.Millisecond
	// lightLinger is how long after a light job a core stays free for the next.
	lightLinger = time.Second
)

func laneFor(cost time.Duration) lane {
	if cost > lightCost {
		return laneSlow
	}
	return laneLight
}

// scheduler shares the cores among calls. It decides when and how widely a job
// runs, never what it computes.
type scheduler struct {
	workers int
	lanes   [laneCount]*semaphore.Weighted // first come, first served
	// setThreads, unless nil, is runtime.GOMAXPROCS.
	setThreads func(int) int

	mu        sync.Mutex
	running   int // jobs
	longCores int // given to the jobs outside the light lane
	lastLight time.Time
	threads   int // as last set
}

func newScheduler(workers int, setThreads func(int) int) *scheduler {
	s := &scheduler{workers: workers, setThreads: setThreads, threads: workers}
	for i := range s.lanes {
		s.lanes[i] = semaphore.NewWeighted(int64(max(1, workers-1)))
	}
	s.lanes[laneLight] = semaphore.NewWeighted(int64(workers))
	return s
}

// run waits for a turn in a lane and calls job with the number of cores it may
// use. A panic in job becomes the error.
func (s *scheduler) run(ctx context.Context, l lane, job func(workers int) error) error {
	if err := s.lanes[l].Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.lanes[l].Release(1)
	cores := s.begin(l)
	defer s.end(l, cores)
	return recovering(func() error { return job(cores) })
}

func (s *scheduler) begin(l lane) (cores int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	cores = s.workers - s.running
	s.running++
	if l == laneLight {
		s.lastLight = time.Now()
	} else {
		if s.expectsLight() {
			cores--
		}
		s.longCores += max(1, cores)
	}
	s.keepThreadFree()
	return max(1, cores)
}

func (s *scheduler) end(l lane, cores int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running--
	if l != laneLight {
		s.longCores -= cores
		s.keepThreadFree()
	}
}

func (s *scheduler) expectsLight() bool { return time.Since(s.lastLight) < lightLinger }

// keepThreadFree adds a thread for light work while long jobs occupy all the
// others. Go polls the network only every 10 ms when it has no idle thread, and
// a frame takes several polls; the system's scheduler wakes a thread at once.
func (s *scheduler) keepThreadFree() {
	threads := s.workers
	if s.longCores >= s.workers && s.expectsLight() {
		threads = s.longCores + 1
	}
	if threads != s.threads && s.setThreads != nil {
		s.setThreads(threads)
		s.threads = threads
	}
}

// spread calls job for each index below count, on up to one goroutine a core,
// and returns the first error. Each job should take its own turn through run,
// so that a stream of many targets queues no more than its share.
func (s *scheduler) spread(count int, job func(i int) error) error {
	var (
		first atomic.Pointer[error]
		group sync.WaitGroup
	)
	taken, width := make([]atomic.Bool, count), min(count, s.workers)
	// Each worker starts on a run of its own, so that it meets the same targets every
	// frame and finds them in its cache, and then helps the others from their far ends.
	work := func(worker int) {
		start, own := worker*count/width, (worker+1)*count/width-worker*count/width
		for n := 0; n < count && first.Load() == nil; n++ {
			i := start + n
			if n >= own {
				i = (start + own - 1 - n + count) % count
			}
			if taken[i].Swap(true) {
				continue
			}
			if err := job(i); err != nil {
				first.CompareAndSwap(nil, new(err))
			}
		}
	}
	for worker := 1; worker < width; worker++ {
		group.Go(func() { work(worker) })
	}
	if count > 0 {
		work(0)
	}
	group.Wait()
	if err := first.Load(); err != nil {
		return *err
	}
	return nil
}

// panicError is a recovered panic. The stack goes to the log, not to the client.
type panicError struct {
	value any
	stack []byte
}

func (e *panicError) Error() string { return fmt.Sprintf("internal error: %v", e.value) }

func recovering(job func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &panicError{value, debug.Stack()}
		}
	}()
	return job()
}
