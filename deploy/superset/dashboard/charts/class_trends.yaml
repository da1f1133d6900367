slice_name: 'Trends: F1 of each class'
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  metrics: [the_f1]
  groupby: [label]
  x_axis: period_end
  x_axis_time_format: '%b %d'
  tooltipTimeFormat: '%Y-%m-%d'
  y_axis_format: .3f
  truncateYAxis: true
  show_legend: true
  rich_tooltip: true
  row_limit: 50000
uuid: f732ba43-8029-5c00-829d-194fc1751cef
dataset_uuid: cef0c024-cc4d-52f4-9cba-847049040506
version: 1.0.0
