{{ replaces(none) }}

{% set keys = ['model_name', 'model_version', 'segment_name', 'segment_value'] %}

with known as (
    select {{ keys | join(', ') }} from {{ as_last_built(this.identifier, dict.fromkeys(keys, 'text')) }}
),

unknown as (
    select
        model_name,
        series_version as model_version,
        segment_name,
        series_value as segment_value
    from {{ ref('classwatch', 'package_slices') }}
    except
    select {{ keys | join(', ') }} from known
),

numbered as (
    select
        unknown.*,
        cast((select count(*) from known) + row_number() over (order by {{ keys | join(', ') }}) as integer)
            as series_id
    from unknown
)

select
    *,
    series_id as flat_series_id,
    0 as level,
    false as is_multilabel
from numbered
