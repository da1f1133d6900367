slice_name: 'Trends: macro, micro and weighted F1'
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  metrics: [the_macro_f1, the_micro_f1, the_weighted_f1]
  x_axis: period_end
  x_axis_time_format: '%b %d'
  tooltipTimeFormat: '%Y-%m-%d'
  y_axis_format: .3f
  truncateYAxis: true
  show_legend: true
  rich_tooltip: true
  row_limit: 50000
uuid: 19e3f06f-87b4-5e3c-acab-4f8aedc0ecb6
dataset_uuid: 02c40123-f2ad-5947-b4ee-10492d77f630
version: 1.0.0
