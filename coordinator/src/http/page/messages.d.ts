// The fields that the page reads, of the messages in proto/groundswell/v1. Times are in RFC 3339.

export interface Session {
  role: "admin" | "client" | "viewer";
  needs_token: boolean;
}

export interface Board {
  name: string;
  source: string;
  source_state: string;
  as_of?: string;
  stale: boolean;
  last_receive_time?: string;
  settings?: { horizon: string; predict_at: number; viral_at: number; alert_at: number };
  model_time?: string;
  graph?: { users: number; edges: number };
  counts: {
    posts: number;
    waiting_posts: number;
    skipped_records: number;
    hashtags: number;
    active_hashtags: number;
    alerts: number;
  };
  notices: { time: string; text: string }[];
  memory_bytes: number;
  disk_bytes: number;
  webhooks: { host: string; problem: string }[];
}

export interface Trend {
  hashtag: string;
  probability?: number;
  expected_posts?: number;
  expected_low?: number;
  expected_high?: number;
  posts: number;
  drivers: string;
  usual_posts: number;
  target: number;
  phase: string;
  curve: number[];
}

export interface Trends {
  hashtags: Trend[];
}

export interface PastForecast {
  hashtag: string;
  time: string;
  probability: number;
  expected_posts: number;
  expected_low: number;
  expected_high: number;
  target: number;
  outcome?: number;
}

export interface Hashtag {
  hashtag: string;
  as_of: string;
  horizon: string;
  posts: number;
  trend?: Trend;
  curve: number[];
  forecasts: PastForecast[];
  hidden: boolean;
}

export interface Matches {
  hashtags: { hashtag: string; posts: number; hidden: boolean; trend?: Trend }[];
}

export interface Alerts {
  alerts: { number: number; alert: Required<Trend> & { time: string } }[];
}

export interface TrackRecord {
  forecasts: number;
  take_offs: number;
  coverage: number;
  error: number;
  no_change_error: number;
  calibration: { from: number; to: number; forecasts: number; probability: number; observed: number }[];
  alerts: number;
  true_alerts: number;
  latest_alerts: PastForecast[];
  retrainings: { time: string; adopted: boolean; moments: number; skill?: number; previous_skill?: number }[];
}

export interface Hidden {
  hashtags: string[];
  accounts: string[];
}

export interface Job {
  id: string;
  kind: string;
  state: string;
  progress?: { step: string };
  waiting_for: string;
  failure?: { message: string };
  submit_time: string;
}

export interface Status {
  version: string;
  free_bytes: number;
  workers: { address: string; up: boolean; problem: string; shards: number; stored_bytes: number }[];
  graphs: { name: string; users: number; edges: number; copies: number; usable: boolean }[];
  jobs: Job[];
  queued_jobs: number;
}
