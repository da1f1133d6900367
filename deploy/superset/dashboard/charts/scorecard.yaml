slice_name: 'Scorecard: every model'
viz_type: table
params:
  viz_type: table
  query_mode: aggregate
  groupby: [model_name, state, period_end, weakest_class]
  metrics: [the_weakest_f1, the_macro_f1, the_micro_f1, the_weighted_f1, the_macro_f1_change, the_label_coverage, the_rows_evaluated]
  timeseries_limit_metric: the_macro_f1
  order_desc: false
  adhoc_filters:
  - {expressionType: SQL, clause: WHERE, sqlExpression: is_headline}
  column_config:
    the_weakest_f1: {d3NumberFormat: .3f}
    the_macro_f1: {d3NumberFormat: .3f}
    the_micro_f1: {d3NumberFormat: .3f}
    the_weighted_f1: {d3NumberFormat: .3f}
    the_macro_f1_change: {d3NumberFormat: +.3f}
    the_label_coverage: {d3NumberFormat: .0%}
    the_rows_evaluated: {d3NumberFormat: ',d'}
  allow_render_html: false
  show_cell_bars: false
  table_timestamp_format: '%Y-%m-%d'
  row_limit: 10000
uuid: 6fea87b3-6638-5e3c-b927-2219d94e9914
dataset_uuid: 02c40123-f2ad-5947-b4ee-10492d77f630
version: 1.0.0
