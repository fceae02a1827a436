package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// sparkPeer talks to spark_peer.py, one JSON line each way per run.
type sparkPeer struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
}

type sparkRequest struct {
	Setup  []string `json:"setup"`
	Body   []string `json:"body"`
	Answer string   `json:"answer"`
}

type sparkReply struct {
	Version string  `json:"version"` // only in the greeting
	Seconds float64 `json:"seconds"`
	Error   string  `json:"error"`
}

// startSpark starts a JVM that keeps its files and its log in dir.
func startSpark(ctx context.Context, cfg config, dir string) (*sparkPeer, error) {
	python, err := findProgram(cmp.Or(os.Getenv("SPARK_PYTHON"), "python3"))
	if err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(dir, "spark.log"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }() // only the child writes to it
	cmd := exec.CommandContext(ctx, python, filepath.Join(cfg.root, "spark_peer.py"), strconv.Itoa(cfg.threads))
	cmd.Dir, cmd.Stderr = dir, log
	cmd.Env = append(os.Environ(), "SPARK_LOCAL_IP=127.0.0.1", "PYSPARK_PYTHON="+python, "TZ=UTC")
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	peer := &sparkPeer{cmd: cmd, requests: requests, replies: json.NewDecoder(replies)}
	var greeting sparkReply
	if err := peer.replies.Decode(&greeting); err != nil {
		return nil, errors.Join(
			fmt.Errorf("no Spark: set SPARK_PYTHON to a Python that has pyspark (see %s)", log.Name()), peer.close())
	}
	logf("started Spark %s", greeting.Version)
	return peer, nil
}

func (s *sparkPeer) run(request sparkRequest) (sample, error) {
	if err := json.NewEncoder(s.requests).Encode(request); err != nil {
		return sample{}, err
	}
	var reply sparkReply
	if err := s.replies.Decode(&reply); err != nil {
		return sample{}, err
	}
	if reply.Error != "" {
		return sample{}, errors.New(reply.Error)
	}
	return sample{Wall: time.Duration(reply.Seconds * float64(time.Second))}, nil
}

func (s *sparkPeer) close() error {
	return errors.Join(s.requests.Close(), s.cmd.Wait())
}
