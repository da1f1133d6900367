{# What a confusion cell keeps of its rows. Every sum is additive, so windows can pool cells. #}
{% macro cell_sums() -%}
    count(*) as row_count,
    {{ 'sum(weight)' if holds('weights') else as_double('count(*)') }} as weight,
    {{ 'sum(weight * weight)' if holds('weights') else as_double('count(*)') }} as weight_squared,
    {{ 'sum(weight * loss)' if holds('loss') else as_double('null') }} as loss
{%- endmacro %}

{% macro pooled_cell_sums(cells) -%}
    cast(sum({{ cells }}.row_count) as bigint) as row_count,
    sum({{ cells }}.weight) as weight,
    sum({{ cells }}.weight_squared) as weight_squared,
    sum({{ cells }}.loss) as loss
{%- endmacro %}

{% macro slice_key(relation) -%}
    {{ relation }}.model_name,
    {{ relation }}.model_version,
    {{ relation }}.segment_name,
    {{ relation }}.segment_value,
    {{ relation }}.period,
    {{ relation }}.period_end
{%- endmacro %}

{% macro same_series(left, right) -%}
    {{ left }}.model_name = {{ right }}.model_name
    and {{ left }}.model_version = {{ right }}.model_version
    and {{ left }}.segment_name = {{ right }}.segment_name
    and {{ left }}.segment_value = {{ right }}.segment_value
    and {{ left }}.period = {{ right }}.period
{%- endmacro %}
