slice_name: 'Trends: on to yesterday, by estimate'
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  metrics: [the_exact_f1, the_estimated_f1, the_f1_lower, the_f1_upper]
  x_axis: period_end
  x_axis_time_format: '%b %d'
  tooltipTimeFormat: '%Y-%m-%d'
  y_axis_format: .3f
  truncateYAxis: true
  show_legend: true
  rich_tooltip: true
  row_limit: 50000
uuid: b84d6e19-52c7-5f3a-8d20-6a9e1f7c03b5
dataset_uuid: 7c1f0b52-3a4e-5d08-9b61-0e5a8c2d47f3
version: 1.0.0
