slice_name: 'Trends: ranking and calibration'
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  metrics: [the_roc_auc, the_average_precision, the_ece]
  x_axis: period_end
  x_axis_time_format: '%b %d'
  tooltipTimeFormat: '%Y-%m-%d'
  y_axis_format: .3f
  truncateYAxis: true
  show_legend: true
  rich_tooltip: true
  row_limit: 50000
uuid: dd507425-f53c-5690-8e12-642ccf686140
dataset_uuid: 44974edd-d5cc-5ad9-86df-2ce93820f364
version: 1.0.0
