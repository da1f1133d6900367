slice_name: Classes, weakest first
viz_type: table
params:
  viz_type: table
  query_mode: aggregate
  groupby: [label]
  metrics: [the_f1, the_f1_lower, the_f1_upper, the_precision, the_recall, the_support]
  timeseries_limit_metric: the_f1
  order_desc: false
  include_search: true
  adhoc_filters:
  - {expressionType: SQL, clause: WHERE, sqlExpression: is_headline}
  column_config:
    the_f1: {d3NumberFormat: .3f}
    the_f1_lower: {d3NumberFormat: .3f}
    the_f1_upper: {d3NumberFormat: .3f}
    the_precision: {d3NumberFormat: .3f}
    the_recall: {d3NumberFormat: .3f}
    the_support: {d3NumberFormat: ',d'}
  allow_render_html: false
  show_cell_bars: false
  table_timestamp_format: '%Y-%m-%d'
  row_limit: 10000
uuid: 93dc7363-9678-5c94-bcfb-b8e84831d56a
dataset_uuid: cef0c024-cc4d-52f4-9cba-847049040506
version: 1.0.0
