with source as (

    select * from {{ source('streaming', 'content_catalog') }}

)

select
    content_id,
    title,
    coalesce(nullif(lower(trim(genre)), ''), 'unknown') as genre,
    content_type,
    runtime_minutes,
    released_on
from source
