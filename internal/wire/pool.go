package wire

import "github.com/eigentrack/eigentrack/internal/pool"

// Pool recycles message buffers. Unlike gRPC's own pool it does not clear them,
// which for a raw frame costs as much as the copy, so a user must fill what it gets.
var Pool = new(pool.Pool[byte])
