slice_name: 'Train against live: share of each true class'
viz_type: echarts_timeseries_bar
params:
  viz_type: echarts_timeseries_bar
  x_axis: label
  metrics: [the_reference_share, the_live_share]
  adhoc_filters:
  - {expressionType: SQL, clause: WHERE, sqlExpression: is_headline}
  - {expressionType: SQL, clause: WHERE, sqlExpression: side = 'true'}
  y_axis_format: .0%
  show_legend: true
  rich_tooltip: true
  row_limit: 10000
uuid: 031bc725-9fdf-5699-8e76-a8b205d54c13
dataset_uuid: d5852136-9566-55f0-a4c2-55fed2e90408
version: 1.0.0
