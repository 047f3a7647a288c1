-- A refund is what was charged less what was used, to the cent, and NULL while that is unknown.

select sent.refund_id
from {{ source('helpdesk', 'refunds') }} as sent
inner join {{ ref('stg_helpdesk__refunds') }} as staged on sent.refund_id = staged.refund_id
where round(staged.refund_dollars * 100) is distinct from sent.charged_cents - sent.used_cents
