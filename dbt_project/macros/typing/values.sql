{# A column of the user's as text: lists become JSON, NaN is null, and a whole float has no fraction. #}
{% macro value_as_text(column, kind) -%}
    {%- if kind == 'list' -%}
        {{ as_text('to_json(' ~ column ~ ')') }}
    {%- elif kind == 'float' -%}
        {{ adapter.dispatch('classwatch_float_as_text', 'classwatch')(column) }}
    {%- else -%}
        {{ as_text(column) }}
    {%- endif -%}
{%- endmacro %}

{% macro default__classwatch_float_as_text(column) -%}
    case
        when isnan({{ column }}) then null
        when {{ column }} = trunc({{ column }}) and abs({{ column }}) < 1e30 then cast(cast({{ column }} as hugeint) as text)
        else cast({{ column }} as text)
    end
{%- endmacro %}

{% macro postgres__classwatch_float_as_text(column) -%}
    nullif(cast(trim_scale(cast(cast({{ column }} as text) as numeric)) as text), 'NaN')
{%- endmacro %}

{% macro spark__classwatch_float_as_text(column) -%}
    case
        when isnan({{ column }}) then null
        when {{ column }} = floor({{ column }}) then cast(cast({{ column }} as decimal(38, 0)) as string)
        else cast({{ column }} as string)
    end
{%- endmacro %}

{# Blank text is null, and other text that is no number is NaN. #}
{% macro value_as_number(column, kind) -%}
    {%- if kind == 'text' -%}
        case when trim({{ column }}) <> '' then coalesce(
            {{ adapter.dispatch('classwatch_try_number', 'classwatch')(column) }}, {{ as_double("'NaN'") }}
        ) end
    {%- else -%}
        {{ as_double(column) }}
    {%- endif -%}
{%- endmacro %}

{% macro default__classwatch_try_number(text) -%}
    try_cast({{ text }} as double)
{%- endmacro %}

{% macro postgres__classwatch_try_number(text) -%}
    case when {{ text }} ~ '^\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?\s*$' then {{ as_double(text) }} end
{%- endmacro %}

{# Equal for equal integers of any width. #}
{% macro as_bigint(integer) -%}
    {{ adapter.dispatch('classwatch_as_bigint', 'classwatch')(integer) }}
{%- endmacro %}

{% macro default__classwatch_as_bigint(integer) %}cast({{ integer }} as bigint){% endmacro %}

{# Only DuckDB has wider ones. They are hashed. #}
{% macro duckdb__classwatch_as_bigint(integer) -%}
    coalesce(try_cast({{ integer }} as bigint), case when {{ integer }} is not null then {{ row_hash([as_text(integer)]) }} end)
{%- endmacro %}

{% macro or_blank(text) -%}
    {{ adapter.dispatch('classwatch_or_blank', 'classwatch')(text) }}
{%- endmacro %}

{% macro default__classwatch_or_blank(text) %}coalesce({{ text }}, ''){% endmacro %}

{# Unlike coalesce, this is worked out once for each entry of a Parquet dictionary. #}
{% macro duckdb__classwatch_or_blank(text) %}concat({{ text }}){% endmacro %}

{% macro without_zero_fraction(text) -%}
    case
        when {{ text }} like '%.0%'
            then regexp_replace({{ text }}, '^(-?[0-9]+)[.]0+$', '{{ adapter.dispatch('classwatch_group', 'classwatch')() }}')
        else {{ text }}
    end
{%- endmacro %}

{% macro default__classwatch_group() %}\1{% endmacro %}
{% macro spark__classwatch_group() %}$1{% endmacro %}
