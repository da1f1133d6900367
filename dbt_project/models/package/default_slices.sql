select
    slices.model_name,
    slices.model_version,
    slices.segment_name,
    slices.segment_value,
    series.level,
    series.series_id,
    series.is_multilabel,
    slices.counts_in_volume
from {{ ref('classwatch', 'package_slices') }} as slices
inner join {{ ref('classwatch', 'default_series') }} as series
    on
        slices.model_name = series.model_name
        and slices.series_version = series.model_version
        and slices.segment_name = series.segment_name
        and slices.series_value = series.segment_value
