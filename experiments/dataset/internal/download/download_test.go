package download

import (
	"net/http"
	"testing"
	"time"
)

func TestComputeRetryDelay(t *testing.T) {
	for _, tc := range []struct {
		status     int
		retryAfter string
		expected   time.Duration
	}{
		{http.StatusBadGateway, "", 500 * time.Millisecond},
		{http.StatusTooManyRequests, "", 4 * time.Second},
		{http.StatusTooManyRequests, "30", 30 * time.Second},
		{http.StatusServiceUnavailable, "86400", time.Minute},
	} {
		response := &http.Response{StatusCode: tc.status, Header: http.Header{"Retry-After": {tc.retryAfter}}}
		if actual := computeRetryDelay(minRetryDelay, maxRetryDelay, 1, response); actual != tc.expected {
			t.Errorf("status %d, Retry-After %q: second delay = %v; expected %v", tc.status, tc.retryAfter, actual, tc.expected)
		}
	}
}
