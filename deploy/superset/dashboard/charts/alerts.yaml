slice_name: 'Alerts: every model, open ones first'
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [status, severity, model_name, opened_on, closed_on, model_version, segment, label, likely_cause, message]
  order_by_cols: ['["status", false]', '["opened_on", false]']
  allow_render_html: false
  show_cell_bars: false
  table_timestamp_format: '%Y-%m-%d'
  row_limit: 10000
uuid: dad9c2b3-f613-5042-bd59-4cfb55b1cd63
dataset_uuid: 4a48f4cf-e3f1-5996-965a-47c0d78a049b
version: 1.0.0
