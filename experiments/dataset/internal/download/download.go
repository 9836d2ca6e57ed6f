// Package download fetches files over HTTP, with timeouts and bounded retries.
package download

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"example.com/tracker/experiments/dataset/internal/rows"
	"example.com/tracker/internal/usererror"
)

// ErrNotFound is the cause when the server has nothing at the address.
var ErrNotFound = errors.New("the server has no such data (404)")

const (
	maxRetries            = 3
	minRetryDelay         = 250 * time.Millisecond // doubles with each retry
	minRateLimitDelay     = 2 * time.Second        // likewise, after a 429
	maxRetryDelay         = time.Minute            // whatever Retry-After says
	responseHeaderTimeout = 45 * time.Second
	totalTimeout          = 10 * time.Minute
)

// Client downloads from one publisher.
type Client struct {
	http      *retryablehttp.Client
	userAgent string
}

// NewClient returns a client that honours the usual proxy variables, and retries after a failed
// connection, a truncated body, a 429 or a 5xx. An empty userAgent leaves net/http's default.
func NewClient(userAgent string) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout = responseHeaderTimeout
	client := retryablehttp.NewClient()
	client.HTTPClient = &http.Client{Transport: transport}
	client.Logger = nil
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler
	client.RetryMax = maxRetries
	client.RetryWaitMin, client.RetryWaitMax = minRetryDelay, maxRetryDelay
	client.Backoff = computeRetryDelay
	return &Client{http: client, userAgent: userAgent}
}

// computeRetryDelay follows Retry-After if the response has it, and otherwise backs off exponentially.
func computeRetryDelay(minDelay, maxDelay time.Duration, attempt int, response *http.Response) time.Duration {
	if response != nil && response.StatusCode == http.StatusTooManyRequests {
		minDelay = minRateLimitDelay
	}
	return min(retryablehttp.DefaultBackoff(minDelay, maxDelay, attempt, response), maxDelay)
}

// BodyWrapper wraps a response's body to report progress. size is -1 if unknown.
type BodyWrapper func(size int64, body io.Reader) io.ReadCloser

// FetchBody returns the body at an address. A web page is an error, since no data comes as one.
func (c *Client) FetchBody(ctx context.Context, address string, wrapBody BodyWrapper) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, totalTimeout)
	defer cancel()
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	if c.userAgent != "" {
		request.Header.Set("User-Agent", c.userAgent)
	}
	var data []byte
	var bodyErr error
	// The client retries if this handler returns an error.
	request.SetResponseHandler(func(response *http.Response) error {
		if response.StatusCode != http.StatusOK {
			return nil
		}
		if data, bodyErr = readBody(response, wrapBody); usererror.Is(bodyErr) { // over the size limit
			return nil
		}
		return bodyErr
	})
	response, err := c.http.Do(request)
	if response != nil {
		defer func() { _ = response.Body.Close() }()
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return nil, wrapped.Err // without the address, which callers give
	}
	switch {
	case err != nil:
		return nil, err
	case response.StatusCode == http.StatusNotFound:
		return nil, ErrNotFound
	case response.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("the server responded %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	case bodyErr == nil && strings.HasPrefix(http.DetectContentType(data), "text/html"):
		return nil, errors.New("the server sent a web page instead of data")
	}
	return data, bodyErr
}

func readBody(response *http.Response, wrapBody BodyWrapper) ([]byte, error) {
	if err := rows.CheckBytes("the response", response.ContentLength, rows.MaxInMemoryBytes); err != nil {
		return nil, err
	}
	body := wrapBody(response.ContentLength, response.Body)
	defer func() { _ = body.Close() }()
	return rows.ReadAll("the response", body, rows.MaxInMemoryBytes)
}
