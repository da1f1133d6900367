slice_name: 'Confusion: mistakes, true class down and predicted across'
viz_type: heatmap_v2
params: {viz_type: heatmap_v2, x_axis: predicted_label, groupby: true_label, metric: the_row_count, sort_x_axis: alpha_asc,
  sort_y_axis: alpha_desc, normalize_across: heatmap, linear_color_scheme: schemeOranges, show_values: true, show_percentage: false,
  show_legend: false, legend_type: continuous, xscale_interval: 1, yscale_interval: 1, xAxisLabelRotation: 45, left_margin: 25,
  y_axis_format: ',d', row_limit: 10000}
uuid: c00ada2e-1b3b-5ec1-8d72-912f0371230f
dataset_uuid: 792f313e-c9ff-5e8b-bb77-1545502aa33f
version: 1.0.0
