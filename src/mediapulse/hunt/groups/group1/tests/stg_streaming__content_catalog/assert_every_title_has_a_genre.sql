-- Every title of the source is in staging, with a genre that is not blank.

select sent.content_id
from {{ source('streaming', 'content_catalog') }} as sent
left join {{ ref('stg_streaming__content_catalog') }} as staged on sent.content_id = staged.content_id
where coalesce(trim(staged.genre), '') = ''
