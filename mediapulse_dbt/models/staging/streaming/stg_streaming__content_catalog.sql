with source as (

    select * from streaming.content_catalog

)

select
    content_id,
    title,
    lower(genre) as genre,
    content_type,
    runtime_minutes,
    released_on
from source
